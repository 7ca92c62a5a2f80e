"""A `PartitionSpec` that is compared with a tuple."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from jaxup.catalog import classes
from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.sites import Site
from jaxup.rules.rule import Diagnostic
from jaxup.semantic import hints
from jaxup.semantic.module import SemanticModel
from jaxup.semantic.shapes import value_of
from jaxup.source.lexical import line_start
from jaxup.source.syntax import arguments, call_of, children, text

_SPEC = re.compile(rb"pec\b|\bP\(")


def scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    code, seen = module.code, set()
    for sign in _signs(code):
        start = line_start(code, sign)
        line = hints.rest_of_expression(code, start)
        if b".shape" in line or not re.search(rb"(?<![\w\])])\((?:\)|[^()]*,)", line):
            continue
        if (
            any(map(_SPEC.search, hints.origins(code, line, start, 1)))
            and module.outline.regions.at(sign) == "code"
        ):
            operands = _operands(module.outline.node_at(sign))
            for spec, other in (operands, operands[::-1]) if len(operands) == 2 else ():
                written = value_of(module, other)
                if written.type != "tuple" or spec.byte_range in seen:
                    continue
                if _is_spec(module, spec) and (site := Site(module, spec, behaviour, target)):
                    seen.add(spec.byte_range)
                    is_plain = all(item.type in ("string", "none") for item in children(written))
                    assumes = "" if is_plain else "the tuple's items are spelled as the spec holds them"
                    yield site.problem(site.wrap(spec, "builtins.tuple", assumes=assumes))


def _signs(code: bytes) -> Iterator[int]:
    for pattern in (rb"== ?", rb"!= ?", rb"Equal\("):
        yield from (sign.start() for sign in re.finditer(pattern, code))


def _operands(sign: Node) -> list[Node]:
    parent = sign.parent
    if parent is not None and parent.type == "comparison_operator":
        return children(parent)
    call = call_of(parent) if parent is not None and text(sign) in ("assertEqual", "assertNotEqual") else None
    return arguments(call)[:2] if call else []


def _is_spec(module: SemanticModel, node: Node) -> bool:
    return module.inference.surely(node, classes.SPEC) or text(node).endswith(".sharding.spec")
