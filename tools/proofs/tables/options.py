"""The entries for config options."""

from __future__ import annotations

from collections.abc import Iterator

from jaxup import catalog
from jaxup.catalog import option_values, release_sets
from jaxup.catalog.changes.options import OPTION_CHANGES, Respelled
from jaxup.catalog.lookup import union
from tools.proofs.claims import Claim


def claims() -> Iterator[Claim]:
    library = catalog.library("jax")
    for entry in OPTION_CHANGES:
        known = option_values.facts(library, entry.option).known
        if isinstance(entry, Respelled):
            changed = union(option_values.rejecting(library, entry.option, value) for value in entry.values)
        else:
            changed = release_sets.lacking_later(library, known)
        yield Claim(
            entry.option, entry, library, entry.example, known & release_sets.before(changed), changed
        )
