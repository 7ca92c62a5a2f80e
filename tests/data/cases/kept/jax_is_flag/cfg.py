jax = True
