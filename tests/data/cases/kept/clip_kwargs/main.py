import jax
import jax.numpy as jnp
import numpy as np


def f(x, **kw):
    return jnp.clip(x, a_max=2, **kw)


print(f(jnp.arange(4), a_min=1))
