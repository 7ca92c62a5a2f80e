import jax


def f():
    return jax.tree_util.tree_map(abs, [1])


def g():
    return jax.tree_util.tree_leaves([1])
