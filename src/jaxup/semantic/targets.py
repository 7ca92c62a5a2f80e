"""The identifiers in a scope that may bind a name there."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from jaxup.semantic.bindings import Scope
from jaxup.source.syntax import descendants, field
from jaxup.source.syntax_tree import SyntaxTree

_DEFINITIONS = frozenset({"function_definition", "class_definition"})
_WITH_LEFT_SIDE = frozenset({"assignment", "augmented_assignment", "for_statement", "for_in_clause"})
_PATTERNS = frozenset({"as_pattern_target", "case_pattern", "delete_statement", "type_alias_statement"})
_COMPOUND = frozenset(
    {"block", "expression_statement", "decorated_definition", "if_statement", "elif_clause", "else_clause"}
    | {"for_statement", "while_statement", "try_statement", "except_clause", "finally_clause", "assignment"}
    | {"with_statement", "with_clause", "with_item", "as_pattern", "parenthesized_expression", "tuple"}
    | {"match_statement", "case_clause"}
)


def targets_in(scope: Scope, tree: SyntaxTree) -> Iterator[Node]:
    """Imports are left out. `binding_at` tells which of the rest really bind, and in which scope."""
    node = scope.node
    if parameters := node.child_by_field_name("parameters"):
        for parameter in parameters.named_children:
            yield from _first_identifier(parameter)
    if type_parameters := node.child_by_field_name("type_parameters"):
        yield from descendants(type_parameters, "identifier")
    body = node if scope.is_module or scope.is_comprehension else node.child_by_field_name("body")
    if body is not None:
        yield from _in_statements(body)
        yield from (field(walrus, "name") for walrus in tree.constructs(":=", body))


def _first_identifier(node: Node) -> Iterator[Node]:
    while node.type != "identifier" and node.named_child_count:
        node = node.named_children[0]
    if node.type == "identifier":
        yield node


def _in_statements(holder: Node) -> Iterator[Node]:
    for node in holder.named_children:
        kind = node.type
        if kind in _DEFINITIONS:
            yield field(node, "name")
        elif kind in _WITH_LEFT_SIDE:
            left = field(node, "left")
            if left.type not in ("attribute", "subscript"):
                yield from (left,) if left.type == "identifier" else descendants(left, "identifier")
        elif kind in _PATTERNS:
            yield from descendants(node, "identifier")
        if kind in _COMPOUND:
            yield from _in_statements(node)
