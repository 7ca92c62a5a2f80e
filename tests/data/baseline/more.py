import jax
import jax.numpy as jnp
from jax import tree_map
from jax._src.core import ShapedArray
from jax.experimental.shard_map import shard_map

jax.config.update("jax_spmd_mode", "allow_all")
x = jnp.ones(3)
jnp.clip(x, a_max=1)
jnp.clip(x, a_max=1)
x.device()
jnp.array([1.0, None])
jax.tree.map_with_path(print, x)
jax.numpy.no_such_name
