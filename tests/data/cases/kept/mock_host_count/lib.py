import jax


def f():
    return 64 // jax.host_count()
