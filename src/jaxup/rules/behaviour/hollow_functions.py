"""A call of a function that is still there, but only raises."""

from __future__ import annotations

from collections.abc import Iterator

from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.fixes.remedies import remedy_for
from jaxup.rules.behaviour.sites import Site
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.uses import Use


def check(use: Use, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    # Once the name has gone, `removed` speaks.
    raising = use.reached_on(target) & use.name.library.since(behaviour.first) & ~use.name.missing
    if raising and (site := Site(use.module, use.node, behaviour, target)):
        yield site.problem(remedy_for(use, target), symbol=use.name.symbol)._replace(fails_on=raising)
