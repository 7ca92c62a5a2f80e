import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import sparse


def is_jax_type(x):
    try:
        jax.core.get_aval(x)
    except TypeError:
        return False
    return True


print(is_jax_type(sparse.eye(2)))
