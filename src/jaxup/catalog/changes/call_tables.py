"""Changes to calls that signatures don't show, and the rewrites that can't be derived from them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from importlib import import_module

from jaxup.catalog.changes.call_kinds import CallChange
from jaxup.catalog.profiles import PROFILES

REPLACED = frozenset({"flax.nnx.VariableState"})
"""Names that came to stand for something else. The `behaviour` rule explains their calls."""
KEEP_OLD_POSITIONS = (".ClosedJaxpr",)
"""The ends of names that still take their old positional arguments, whatever the signature calls them."""


@cache
def call_changes(library: str) -> Sequence[CallChange]:
    table = PROFILES[library].call_table if library in PROFILES else ""
    return import_module(f"{__package__}.{table}").CALL_CHANGES if table else ()
