import jax
import jax.numpy as jnp
from jax._src.layout import Layout

x = jnp.ones(4)
print(jax.device_put(x, Layout(None, x.sharding)))
