"""What takes the place of each name that went away, where measuring alone can't tell."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module

from jaxup.catalog.changes.kinds import Change
from jaxup.catalog.profiles import PROFILES


def _merged(tables: Iterable[Mapping[str, tuple[str, ...]]]) -> dict[str, tuple[str, ...]]:
    prefixes: dict[str, tuple[str, ...]] = {}
    for each in tables:
        prefixes |= {table: prefixes.get(table, ()) + starts for table, starts in each.items()}
    return prefixes


LEGACY_TABLES = _merged(profile.legacy_tables for profile in PROFILES.values())
"""Those with `legacy` moves. Every name in a file is looked up there, so the others need not load."""
TABLES = _merged(profile.name_tables for profile in PROFILES.values()) | LEGACY_TABLES
"""Each table, and how its old names begin. It is loaded only when such a name is looked up."""


def changes_for(dotted: str, tables: Iterable[str] = TABLES) -> Sequence[Change]:
    """The entries for an old name, in the order in which they are tried."""
    return [
        change
        for table in tables
        if dotted.startswith(TABLES[table])
        for change in _by_name(table).get(dotted, ())
    ]


def all_changes() -> Iterator[Change]:
    return (change for table in TABLES for entries in _by_name(table).values() for change in entries)


@cache
def _by_name(table: str) -> Mapping[str, Sequence[Change]]:
    by_name: dict[str, list[Change]] = {}
    for change in import_module(f"{__name__}.{table}").CHANGES:
        by_name.setdefault(change.old, []).append(change)
    return by_name
