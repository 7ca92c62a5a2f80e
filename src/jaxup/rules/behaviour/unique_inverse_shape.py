"""The shape of the inverse indices of `unique`."""

from __future__ import annotations

from jaxup.rules.behaviour.change import Behaviour

CHANGES = (
    Behaviour(
        "unique-inverse-shape",
        "jax.numpy.unique",
        "0.4.24",
        "the inverse indices have the input's shape, and are no longer flat",
        "flatten them with `.ravel()`",
        "result = jnp.unique(jnp.eye(2), return_inverse=True)[1]",
        "result = jnp.unique(jnp.eye(2), return_inverse=True)[1].ravel()",
    ),
)
