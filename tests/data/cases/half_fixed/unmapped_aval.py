import jax
import jax.numpy as jnp

aval = jax.core.ShapedArray((3,), jnp.float32)
print(jax.core.unmapped_aval(2, "i", 0, aval))
