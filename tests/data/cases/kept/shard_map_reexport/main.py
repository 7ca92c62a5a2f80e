import jax
import jax.numpy as jnp
import numpy as np
from compat import shard_map
from jax.sharding import Mesh
from jax.sharding import PartitionSpec as P

mesh = Mesh(np.array(jax.devices()), ("a",))
print(shard_map(lambda x: x * 2, mesh, P("a"), P("a"), check_rep=False)(jnp.arange(4.0)))
