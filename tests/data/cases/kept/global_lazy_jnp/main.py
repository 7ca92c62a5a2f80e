jnp = None


def load():
    global jax, tree_map
    import jax
    from jax import tree_map


def f(x):
    return tree_map(abs, x)


load()
print(f([-1]))
