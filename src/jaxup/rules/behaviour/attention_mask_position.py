"""The position of an attention layer's mask."""

from __future__ import annotations

from jaxup.rules.behaviour.change import Behaviour

_ATTENTION = (
    "x, mask = jnp.ones((2, 2)), jnp.ones((1, 2, 2), bool)\nlayer = nn.MultiHeadDotProductAttention(1)\n"
    "result = layer.init_with_output(jax.random.PRNGKey(0), x, x, {}mask)[0].shape"
)

CHANGES = (
    Behaviour(
        "attention-mask-position",
        "flax.linen.MultiHeadDotProductAttention",
        "0.7.5",
        "the third argument of an attention layer is the values, not the mask",
        "pass `mask=` by keyword",
        _ATTENTION.format(""),
        _ATTENTION.format("mask="),
        errors=(r"q, k, v must have same rank",),
    ),
)
