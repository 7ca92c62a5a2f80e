"""A typed key that is converted to a NumPy array."""

from __future__ import annotations

from jaxup.rules.behaviour.change import Behaviour

CHANGES = (
    Behaviour(
        "key-as-numpy-array",
        "jax.random.key",
        "0.4.36",
        "a typed key can't be converted to a NumPy array",
        "convert `jax.random.key_data(key)`",
        "result = np.asarray(jax.random.key(0)).size > 0",
        "result = np.asarray(jax.random.key_data(jax.random.key(0))).size > 0",
        errors=(r"PRNGKey dtype cannot be converted to a NumPy array",),
    ),
)
