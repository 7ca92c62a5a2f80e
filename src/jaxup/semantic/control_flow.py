"""The arms of `if` and `try`, and the statements that control doesn't get past."""

from __future__ import annotations

import re

from tree_sitter import Node

from jaxup.source.syntax import ancestors, children, field

_EXIT_CALL = rb"(?:\w+\.)*(?:exit|skip|skipTest|xfail)\("


def exits(block: Node, *, raising_only: bool = False) -> bool:
    statements = children(block)
    if not statements:
        return False
    last = statements[-1]
    if last.type == "raise_statement":
        return True
    if last.type == "if_statement" and last.named_children[-1].type == "else_clause":
        return all(exits(body_of(arm), raising_only=raising_only) for arm in arms(last))
    if raising_only:
        return False
    if last.type == "with_statement":
        return exits(children(last)[-1]) and not exits(children(last)[-1], raising_only=True)
    if last.type == "try_statement":
        return all(exits(body_of(arm)) for arm in (last, *handlers(last)))
    return last.type in ("return_statement", "continue_statement", "break_statement") or bool(
        re.match(_EXIT_CALL, last.text or b"")
    )


def arms(node: Node) -> list[Node]:
    """This arm of an `if` or `try`, and those after it."""
    if node.type == "elif_clause":
        return [arm for arm in arms(ancestors(node)[1]) if arm.start_byte >= node.start_byte]
    return [node, *(child for child in children(node) if child.type.endswith("_clause"))]


def body_of(arm: Node) -> Node:
    return next(child for child in arm.named_children if child.type == "block")


def handlers(statement: Node) -> list[Node]:
    return [child for child in statement.named_children if child.type.startswith("except")]


def conditions_before(arm: Node, statement: Node) -> list[Node]:
    """The tests of an `if` that must all be false for control to get to a later arm."""
    every = statement, *statement.children_by_field_name("alternative")
    return [field(earlier, "condition") for earlier in every if earlier.start_byte < arm.start_byte]
