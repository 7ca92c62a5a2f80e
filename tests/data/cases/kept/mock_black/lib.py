from jax import tree_map


def f():
    return tree_map(abs, [1])
