import jax
import jax.numpy as jnp
import numpy as np


def where(y: jax.Array):
    try:
        return y.device().platform
    except ValueError:
        return "sharded"


print(where(jax.pmap(lambda x: x)(jnp.ones(4))))
