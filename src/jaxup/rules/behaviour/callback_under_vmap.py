"""A `pure_callback` under `vmap`."""

from __future__ import annotations

from jaxup.rules.behaviour.change import Behaviour

_SINE = "def sine(x):\n    return jax.pure_callback(np.sin, x, x{})\nresult = jax.vmap(sine)(jnp.zeros(2))"

CHANGES = (
    Behaviour(
        "callback-under-vmap",
        "jax.pure_callback",
        "0.6.0",
        "a `pure_callback` under `vmap` needs a `vmap_method`",
        'pass `vmap_method="sequential"`',
        _SINE.format(""),
        _SINE.format(", vmap_method='sequential'"),
        warns="0.4.35",
        errors=(r"vmap is only supported for the pure_callback primitive when vmap_method",),
    ),
)
