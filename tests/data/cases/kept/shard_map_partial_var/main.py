from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.shard_map import shard_map
from jax.sharding import Mesh
from jax.sharding import PartitionSpec as P

mesh = Mesh(np.array(jax.devices()), ("a",))
smap = partial(shard_map, mesh=mesh)
print(smap(lambda x: x * 2, in_specs=P("a"), out_specs=P("a"), check_rep=False)(jnp.arange(4.0)))
