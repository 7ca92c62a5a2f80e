"""An array in the place of a dtype."""

from __future__ import annotations

from jaxup.rules.behaviour.change import Behaviour

CHANGES = (
    Behaviour(
        "array-as-dtype",
        "jax.Array.astype",
        "0.8.0",
        "an array is rejected in the place of a dtype",
        "pass its `.dtype`",
        "result = jnp.arange(2).astype(jnp.ones(2))",
        "result = jnp.arange(2).astype(jnp.ones(2).dtype)",
        errors=(r"Passing an array as a dtype argument is no longer supported",),
    ),
)
