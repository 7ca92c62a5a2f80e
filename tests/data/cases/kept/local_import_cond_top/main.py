import jax
from jax import tree_map


def f(x, debug=False):
    if debug:
        import jax.profiler
    return tree_map(abs, x)


print(f([-1]))
