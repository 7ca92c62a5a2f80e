import jax
import jax.numpy as jnp
import numpy as np
from jax.util import unzip2

print(unzip2(iter([(1, 2), (3, 4)])), unzip2([]), unzip2({1: 2}.items()))
try:
    print(unzip2([(1, 2), (3, 4, 5)]))
except ValueError:
    print("ValueError")
