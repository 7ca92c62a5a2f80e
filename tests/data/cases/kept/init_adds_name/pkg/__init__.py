import jax


def n():
    return jax.lax.prod((2, 3))
