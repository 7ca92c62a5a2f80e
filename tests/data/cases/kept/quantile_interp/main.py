import jax
import jax.numpy as jnp
import numpy as np


def q(x, interpolation=None):
    return jnp.quantile(x, 0.5, interpolation=interpolation)


print(q(jnp.arange(4.0)), q(jnp.arange(4.0), "lower"))
