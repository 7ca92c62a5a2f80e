"""A list or a tuple where `jax.numpy` wants an array."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.changes.behaviours.arrays import BINARY, NEVER_TAKEN, STACKING
from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.sites import Site
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.calls import read_call
from jaxup.semantic.shapes import is_literal, value_of
from jaxup.semantic.uses import Use
from jaxup.source.syntax import arguments, children, text, unwrapped

_LISTS = ("list", "tuple", "list_comprehension")


def _array_arguments(use: Use, call: Node) -> list[Node]:
    given = [each.value for each in read_call(use.module, call).arguments if each.kind in ("positional", "*")]
    symbol = use.name.symbol
    if not given or text(arguments(call)[0]).startswith("*"):
        return []
    if symbol in STACKING:
        items = unwrapped(given[0])
        return children(items)[: 1 if items.type == "list_comprehension" else None] * (items.type in _LISTS)
    if symbol.endswith("einsum"):
        return given[1:] if given[0].type == "string" else []
    return given[: None if "atleast" in symbol else 2 if symbol in BINARY else 1]


def check(use: Use, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    module = use.module
    for argument in _array_arguments(use, use.call) if use.call else ():
        value = value_of(module, argument)
        is_starred = module.code[argument.start_byte - 1] == ord("*")
        if value.type in _LISTS and not is_starred and (site := Site(module, argument, behaviour, target)):
            # The functions that only warn give the shape or size of any list, as NumPy does.
            assumes = "" if behaviour.first or is_literal(value) else "it holds numbers or arrays"
            problem = site.problem(
                site.wrap(argument, "jax.numpy.asarray", assumes=assumes), symbol=use.name.symbol
            )
            if behaviour.name == NEVER_TAKEN:
                problem = problem._replace(message=problem.message.replace(",", " or earlier,", 1))
            yield problem
