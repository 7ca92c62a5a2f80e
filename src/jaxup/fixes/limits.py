"""The places and releases to which a written entry limits itself."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from jaxup.catalog.changes.kinds import Move, Template
from jaxup.catalog.reach import Reach, releases_in
from jaxup.fixes.plan import Declined
from jaxup.semantic.bindings import binding_at
from jaxup.semantic.dataflow import reads_of
from jaxup.semantic.uses import Use
from jaxup.source.syntax import ancestors, callee_text, field

_TYPE_EXPRESSION = frozenset({"subscript", "binary_operator", "list", "parenthesized_expression"})


def outside_limits(
    change: Move | Template, use: Use, readers: Sequence[Use], target: Reach
) -> Declined | None:
    """Why the entry is not for this use. `readers` is the use itself, or those of its import."""
    if isinstance(change, Move) and change.only_in:
        allows_alias = change.only_in == "types"
        if not readers or not all(one.in_annotation or (allows_alias and _is_alias(one)) for one in readers):
            return Declined("")
    library = use.name.library
    releases = releases_in(use.reach & target, library)
    if change.since and releases & library.before(change.since):
        if not releases & library.since(change.since):
            return Declined("")
        subject = f"`{change.new[0]}`" if isinstance(change, Move) else "rewriting it"
        return Declined(f"{subject} needs {library.name}>={change.since}", change.since)
    return None


def _is_alias(use: Use) -> bool:
    """`Key = Union[..., use]`, where the file doesn't test or subclass `Key`."""
    statement = next(node for node in use.ancestors if node != use.node and node.type not in _TYPE_EXPRESSION)
    alias = binding_at(field(statement, "left")) if statement.type == "assignment" else None
    return alias is not None and not any(map(_needs_a_class, reads_of(use.module, alias)))


def _needs_a_class(read: Node) -> bool:
    holders = (node.parent for node in ancestors(read) if node.type == "argument_list")
    return any(
        each and (each.type == "class_definition" or callee_text(each) in ("isinstance", "issubclass"))
        for each in holders
    )
