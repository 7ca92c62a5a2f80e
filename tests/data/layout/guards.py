import contextlib
import importlib
import inspect
import os
import sys
import typing
import unittest
from unittest import mock

import jax
import jax.numpy as jnp
import pytest
from flax import nnx

parts = tuple(map(int, jax.__version__.split(".")[:2]))
is_new = parts >= (0, 6)
needs_old = pytest.mark.skipif(is_new, reason="gone")
os.environ["JAX_SPMD_MODE"] = "allow_all"

if typing.TYPE_CHECKING and not sys.flags.debug:
    from jax.random import KeyArray

if not is_new:
    jax.tree_map(abs, [])
if jax.__version_info__[1] < 6:
    jax.tree_leaves([])
if "a_min" in inspect.signature(jnp.clip).parameters:
    jnp.clip(1, a_min=0)
if "jax_array" in jax.config.values:
    jax.config.update("jax_array", True)
with contextlib.suppress(AttributeError):
    jax.tree_flatten([])
jnp.product = jnp.prod
setattr(jnp, "alltrue", jnp.all)
jnp.product(jnp.alltrue(1), jnp.trapz([1]))
loaded = importlib.import_module("jax.numpy")
loaded.in1d(1, 2)
mock.patch("jax.numpy.sometrue", create=True), mock.patch("jax.numpy.cumproduct")


def stop():
    if is_new:
        sys.exit(0)


def guarded():
    stop()
    return jax.tree_structure([])


@needs_old
def test_old():
    jax.tree_unflatten(None, [])


class Case(unittest.TestCase):
    def test_draw(self):
        drawn = jax.random.normal(jax.random.PRNGKey(0), (2,))
        self.assertEqual(drawn.tolist(), [0.1, 0.2])


def members(value, other: "jax.Array", tree):
    if isinstance(value, jax.Array):
        value.split(2)
    if hasattr(other, "device_buffer"):
        other.device_buffer
    other.at[0].get(True)
    return jax.tree.map(lambda leaf: leaf.value, [tree, 1], is_leaf=lambda leaf: isinstance(leaf, nnx.Param))


if __name__ == "__main__":
    jnp.row_stack([1])
