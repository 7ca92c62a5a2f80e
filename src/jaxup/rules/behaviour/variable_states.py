"""`nnx.VariableState(type, value)`."""

from __future__ import annotations

from collections.abc import Iterator

from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.parameters import parameters
from jaxup.catalog.reach import Reach
from jaxup.fixes.remedies import remedy_for
from jaxup.rules.behaviour.sites import Site
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.calls import bind, read_call
from jaxup.semantic.uses import Use


def check(use: Use, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    call = read_call(use.module, use.call) if use.call else None
    if call is None or len(bind(call.arguments, parameters("type,value,**metadata")).given) < 2:
        return
    if site := Site(use.module, call.node, behaviour, target):
        yield site.problem(site.needs_floor() or remedy_for(use, target))
