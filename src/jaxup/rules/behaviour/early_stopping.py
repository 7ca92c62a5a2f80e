"""The result of `EarlyStopping.update`, unpacked into two names."""

from __future__ import annotations

from collections.abc import Iterator

from jaxup.catalog import classes
from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.sites import Site, is_unpacked, matches, method_call
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.module import SemanticModel


def scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    for dot in matches(module, rb"\.update\("):
        found = method_call(module, dot.start())
        owner = module.inference.of(found[0]) if found and is_unpacked(found[1]) else None
        # The second name is usually the object itself, which leaves its class a guess.
        if (
            found
            and owner
            and owner.cls == classes.EARLY_STOPPING
            and (site := Site(module, found[1], behaviour, target))
        ):
            yield site.problem()
