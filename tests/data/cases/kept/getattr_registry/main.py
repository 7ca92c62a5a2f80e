import acts
import jax.numpy as jnp

print(getattr(acts, "norm" + "alize")(jnp.arange(2.0)).round(2))
