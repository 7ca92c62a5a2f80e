from unittest import mock

import jax
import jax.numpy as jnp
import lib
import numpy as np

with mock.patch("jax.tree_util.tree_map", return_value="mocked"):
    print(lib.f())
with mock.patch.object(jax.tree_util, "tree_leaves", return_value="mocked"):
    print(lib.g())
