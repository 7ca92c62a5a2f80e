from unittest import mock

import jax
import jax.numpy as jnp
import lib
import numpy as np

with mock.patch("jax.host_count", return_value=8):
    print(lib.f())
