from jax import tree_map
from cfg import *

print(tree_map(abs, [-1]), jax)
