"""Whether code runs at import, at a call or never."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from tree_sitter import Node

from jaxup.findings import When
from jaxup.semantic.bindings import enters_function, scopes_around
from jaxup.source.syntax import (
    ancestors,
    children,
    dotted_text,
    field,
    is_field,
    last_word,
    string_value,
    text,
    unwrapped,
)

_ONLY_TRUE_FOR_CHECKERS = ("TYPE_CHECKING", "MYPY")


def annotation_around(nodes: Sequence[Node]) -> int | None:
    """The index among a node's `ancestors` of the whole annotation that holds it."""
    found = None
    for index, node in enumerate(nodes):
        if node.type == "type":
            found = index
        elif node.type in ("block", "call", "lambda"):
            break
    return found


def execution_time(node: Node, postpones_annotations: bool) -> When:
    nodes = ancestors(node)
    annotation = annotation_around(nodes)
    if annotation is not None and (postpones_annotations or not _is_evaluated(nodes[annotation:])):
        return "never"
    timing: When = "import"
    for child, parent in itertools.pairwise(nodes):
        if enters_function(child, parent):
            timing = "call"
        elif parent.type in ("if_statement", "elif_clause") and not is_field(child, parent, "condition"):
            condition, is_taken = field(parent, "condition"), child.type == "block"
            if value_at_run_time(condition) == (not is_taken):
                return "never"
            if is_taken and is_main_test(condition):
                timing = "call"
    return timing


def _is_evaluated(annotation: Sequence[Node]) -> bool:
    holder = annotation[1].type
    if holder in ("type_alias_statement", "type_parameter"):
        return False
    return holder != "assignment" or not scopes_around(annotation)[0].is_function


def value_at_run_time(condition: Node) -> bool | None:
    """For a test that `TYPE_CHECKING` decides."""
    condition = unwrapped(condition)
    if condition.type == "not_operator":
        value = value_at_run_time(field(condition, "argument"))
        return None if value is None else not value
    if condition.type == "boolean_operator":
        deciding = text(field(condition, "operator")) == "or"
        return deciding if deciding in map(value_at_run_time, children(condition)) else None
    return False if last_word(condition) in _ONLY_TRUE_FOR_CHECKERS else None


def is_main_test(condition: Node) -> bool:
    """`__name__ == "__main__"`, perhaps with further conditions."""
    condition = unwrapped(condition)
    if condition.type == "boolean_operator" and text(field(condition, "operator")) == "and":
        return any(map(is_main_test, children(condition)))
    if condition.type != "comparison_operator" or text(field(condition, "operators")) != "==":
        return False
    return {string_value(side) or dotted_text(side) for side in children(condition)} == {
        "__name__",
        "__main__",
    }
