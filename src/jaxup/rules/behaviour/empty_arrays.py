"""An array from `jnp.empty` whose elements are read before they are set."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.fixes.importer import spell
from jaxup.fixes.plan import Declined
from jaxup.rules.behaviour.sites import Site, predates
from jaxup.rules.rule import Diagnostic
from jaxup.semantic import hints
from jaxup.semantic.flow import reads_of_result
from jaxup.semantic.module import SemanticModel
from jaxup.semantic.uses import Use
from jaxup.source.document import Edit
from jaxup.source.syntax import ancestors, call_taking, children, field, outer, text

_ACCUMULATES = frozenset({"add", "subtract", "multiply", "mul", "divide", "power", "min", "max", "get"})
_READS = frozenset({"sum", "mean", "max", "min", "any", "all", "tolist", "item", "cumsum"})
_METADATA = ("shape", "dtype", "ndim", "size")
_LOOPS = ("for_statement", "while_statement", "for_in_clause")


def _is_without_elements(code: bytes, end: int) -> bool:
    return bool(re.search(rb"(?<![\w.])(?<!\w\[)0\b", hints.call_text(code, end)))


def _member_after(node: Node) -> tuple[str, Node]:
    parent = outer(node)[1]
    return (text(field(parent, "attribute")) if parent.type == "attribute" else ""), parent


def _is_read(module: SemanticModel, node: Node) -> bool | None:
    """None if one fixed part of it is set, which may leave others to be read."""
    name, parent = _member_after(node)
    if name == "at" and parent.parent is not None and parent.parent.type == "subscript":
        method, index = _member_after(parent.parent)[0], children(parent.parent)[1]
        is_fixed = index.type == "integer" and not any(each.type in _LOOPS for each in ancestors(node))
        return None if method == "set" and is_fixed else method in _ACCUMULATES
    if taking := call_taking(node):
        function = module.resolver.dotted(field(taking[0], "function")) or ""
        return function.startswith("jax.numpy.") and function.rpartition(".")[2] in _READS
    is_compared = parent.type == "comparison_operator" and " is " not in text(parent)
    return name in _READS or is_compared or parent.type in ("binary_operator", "augmented_assignment")


def check(use: Use, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    module = use.module
    if use.call is None or _is_without_elements(module.code, use.node.end_byte):
        return
    if not (site := Site(module, use.node, behaviour, target)):
        return
    reads = (read for read in reads_of_result(module, use.call) if _member_after(read)[0] not in _METADATA)
    first = next(reads, None)
    is_read = first is not None and _is_read(module, first)
    if is_read or (is_read is None and predates(module, behaviour, target) is not False):
        zeros = use.name.symbol.replace("empty", "zeros")
        spelling, remedy = spell(zeros, use, target), None
        if not isinstance(spelling, Declined):
            remedy = site.plan(f"use `{zeros}`", Edit(*use.span, spelling.text), additions=spelling.additions)
        yield site.problem(remedy, certain=bool(is_read), symbol=use.name.symbol)
