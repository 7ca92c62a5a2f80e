"""A function whose every call gives another result."""

from __future__ import annotations

from collections.abc import Iterator

from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.sites import Site, predates
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.uses import Use


def check(use: Use, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    if predates(use.module, behaviour, target) and (site := Site(use.module, use.node, behaviour, target)):
        yield site.problem(certain=False, symbol=use.name.symbol)._replace(topic=behaviour.name)
