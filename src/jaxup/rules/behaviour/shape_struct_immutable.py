"""Assigning to a `ShapeDtypeStruct`."""

from __future__ import annotations

from jaxup.rules.behaviour.change import Behaviour

CHANGES = (
    Behaviour(
        "shape-struct-immutable",
        "jax.ShapeDtypeStruct",
        "0.6.1",
        "the attributes of a `ShapeDtypeStruct` can't be assigned to",
        "make a new one with `.update(...)`",
        "struct = jax.ShapeDtypeStruct((1,), 'float32')\nstruct.shape = (2,)\nresult = struct.shape",
        "result = jax.ShapeDtypeStruct((1,), 'float32').update(shape=(2,)).shape",
        errors=(r"Cannot reassign attributes .* of immutable ShapeDtypeStruct",),
    ),
)
