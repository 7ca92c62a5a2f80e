"""A primitive that is recognised by a name that it no longer has."""

from __future__ import annotations

import re
from collections.abc import Iterator

from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.sites import Site, around
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.module import SemanticModel
from jaxup.semantic.shapes import value_of
from jaxup.source.document import Edit
from jaxup.source.syntax import children, field, string_value, text

_RENAMED = {"jax.jit": ("pjit", "jit"), "jax.custom_vjp": ("custom_vjp_call_jaxpr", "custom_vjp_call")}
_SEQUENCES = ("tuple", "list", "set")


def scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    old, new = _RENAMED[behaviour.symbol]
    if re.search(rf"""{new}["'](?<=["']{new}.)""".encode(), module.code):
        return
    for word in re.finditer(rf"""{old}["'](?<=["']{old}.)""".encode(), module.code):
        string = module.outline.node_at(word.start()).parent
        if string is None or string_value(string) != old or string.parent is None:
            continue
        operand = string.parent if string.parent.type in _SEQUENCES else string
        comparison = operand.parent
        if comparison is None or comparison.type != "comparison_operator" or len(children(comparison)) != 2:
            continue
        other = next(each for each in children(comparison) if each != operand)
        if "primitive" in text(value_of(module, other)) and (site := Site(module, string, behaviour, target)):
            operator, twin = field(comparison, "operators"), text(string).replace(old, new)
            edits = around(string, "", f", {twin}")
            if operand == string:
                if other.start_byte > string.start_byte or text(operator) not in ("==", "!="):
                    yield site.problem()
                    continue
                test = Edit(*operator.byte_range, "in" if text(operator) == "==" else "not in")
                spaced = test._replace(start=other.end_byte, end=string.start_byte, text=f" {test.text} (")
                edits = (spaced, *around(string, "", f", {twin})"))
            assumes = (
                "" if old == "pjit" else "the code doesn't read the equation's `params`, which changed too"
            )
            yield site.problem(site.plan(behaviour.advice, *edits, assumes=assumes))
