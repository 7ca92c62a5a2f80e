"""A log of what a run's results depend on, for the cache."""

from __future__ import annotations

from typing import NamedTuple

EVERYTHING = "*"
"""Stands in for the files that a result depends on, if it may be any."""


class Inputs(NamedTuple):
    dependencies: set[tuple[str, str]]
    """Each file whose analysis looked into another, with that other."""
    listings: dict[str, frozenset[str]]
    """The names in each folder that was searched."""
    module_names: set[str]
    """Those that were searched for."""

    @staticmethod
    def empty() -> Inputs:
        return Inputs(set(), {}, set())

    def add(self, other: Inputs) -> None:
        self.dependencies.update(other.dependencies)
        self.listings.update(other.listings)
        self.module_names.update(other.module_names)

    def take(self) -> Inputs:
        """Empties the log, so that a worker sends each entry only once."""
        taken = Inputs.empty()
        taken.add(self)
        for entries in self:
            entries.clear()
        return taken
