"""Changes with no change of spelling, as plain data."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jaxup.catalog.changes.behaviours import arrays, neural, programs
from jaxup.catalog.changes.behaviours.kind import ONLY_RAISES, Behaviour

if TYPE_CHECKING:
    from jaxup.catalog.facts import Releases
    from jaxup.catalog.lookup import Name

__all__ = ["BEHAVIOURS", "Behaviour", "only_raises"]

BEHAVIOURS: tuple[Behaviour, ...] = (*arrays.BEHAVIOURS, *programs.BEHAVIOURS, *neural.BEHAVIOURS)


def only_raises(name: Name) -> Releases:
    """The releases from which a name is of no use, even where it still resolves."""
    for entry in BEHAVIOURS:
        if entry.detector == ONLY_RAISES and f"{name.symbol}.".startswith(f"{entry.symbol}."):
            return name.library.since(entry.first)
    return 0
