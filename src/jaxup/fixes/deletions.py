"""Deleting a statement that only served machinery which is gone."""

from __future__ import annotations

from tree_sitter import Node

from jaxup.catalog.changes.kinds import Template
from jaxup.fixes.hazards import hazard
from jaxup.fixes.plan import Remedy, left_to_a_person, plan_of
from jaxup.fixes.statements import delete_alone, statement_of
from jaxup.semantic.calls import argument_at
from jaxup.semantic.side_effects import has_effects
from jaxup.semantic.uses import Use
from jaxup.source.syntax import arguments, call_taking, field, is_assigned_to, is_field, outer


def delete_statement(template: Template, use: Use) -> Remedy:
    plan = plan_of(template)
    whole, operands = _storing(use) if template.is_value else _calling(use, template.method)
    statement = whole and statement_of(whole)
    if statement is None:
        return left_to_a_person(plan, "the statement does more than that")
    if any(has_effects(use.module, operand) for operand in operands):
        return left_to_a_person(plan, "an argument may have side effects")
    if obstacle := hazard(use):
        return left_to_a_person(plan, obstacle)
    return plan._replace(edits=tuple(delete_alone(use.module.code, statement)))


def _calling(use: Use, method: str) -> tuple[Node | None, list[Node]]:
    """`old(...)` or `old.method(...)`, and what it is given."""
    if use.call is None or ".".join(use.name.rest) != method:
        return None, []
    return use.call, [argument_at(each).value for each in arguments(use.call)]


def _storing(use: Use) -> tuple[Node | None, list[Node]]:
    """`write(old, value)` or `table[old] = value`, and the value."""
    key, holder = outer(use.node)
    if holder.type == "subscript" and is_field(key, holder, "subscript") and is_assigned_to(holder):
        assignment = outer(holder)[1]
        value = field(assignment, "right")
        return (None, []) if value.type == "assignment" else (assignment, [value])
    call, position = call_taking(use.node) or (None, None)
    is_pair = call is not None and position == len(arguments(call)) - 2
    return (call, arguments(call)) if call and is_pair else (None, [])
