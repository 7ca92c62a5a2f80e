"""The answer to "what class has this value?"."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from jaxup.semantic.bindings import Scope
from jaxup.semantic.model import SemanticModel

_BUILT_ON_JAX = ("jax", "jaxlib", "flax", "optax", "chex", "jaxtyping", "equinox", "haiku", "typing")


class InferredType(NamedTuple):
    """Where nothing at all is known, there is None in its place."""

    cls: str
    """One of `jaxup.catalog.classes`; empty for what is surely none of them."""
    certain: bool = True
    own: tuple[SemanticModel, Scope] | None = None
    """The project's class that it is an instance of. `cls` is then the library's class among its bases."""

    def then(self, cls: str | None) -> InferredType | None:
        """What is got from it is no more certain than it is."""
        return InferredType(cls, self.certain) if cls else None


FOREIGN = InferredType("")
NO_VALUE = InferredType("None")
"""`None`, or a value that depends on itself. It gives way to any alternative."""


def merged(options: Iterable[InferredType | None]) -> InferredType | None:
    """A value that is one of these."""
    distinct = set(options) - {NO_VALUE}
    if len(distinct) <= 1:
        return distinct.pop() if distinct else NO_VALUE
    classes = {option.cls for option in distinct if option and option.cls}
    if len(classes) != 1:
        return None if classes or None in distinct else FOREIGN
    return InferredType(classes.pop(), all(option and option.cls and option.certain for option in distinct))


def from_elsewhere(dotted: str) -> InferredType | None:
    """What an unlisted name stands for or returns."""
    return None if dotted.partition(".")[0] in _BUILT_ON_JAX else FOREIGN
