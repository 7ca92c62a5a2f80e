from jax import tree_map


def f(x):
    return tree_map(abs, x)
