from jax.nn import gelu, normalize, relu
