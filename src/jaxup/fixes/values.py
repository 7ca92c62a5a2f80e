"""Writing a constant's value in the place of its name."""

from __future__ import annotations

from jaxup.catalog.changes.kinds import Template
from jaxup.catalog.reach import Reach
from jaxup.fixes.expressions import expression_in, fitted, precedence
from jaxup.fixes.hazards import hazard
from jaxup.fixes.importer import spell
from jaxup.fixes.plan import Addition, Declined, Remedy, left_to_a_person, plan_of
from jaxup.fixes.templates import names_in
from jaxup.semantic.uses import Use
from jaxup.source.document import Edit, splice


def substitute(template: Template, use: Use, target: Reach) -> Remedy:
    plan, tree = plan_of(template), expression_in(template.new)
    replacements = []
    additions: list[Addition] = []
    for (start, end), dotted in names_in(template).items():
        spelling = spell(dotted, use, target)
        if isinstance(spelling, Declined):
            return left_to_a_person(plan, spelling.advice)
        replacements.append((start - tree.start_byte, end - tree.start_byte, spelling.text.encode()))
        additions += spelling.additions
    if obstacle := hazard(use) or ("it is not used as a plain value here" if _is_more_than_read(use) else ""):
        return left_to_a_person(plan, obstacle)
    source = splice(template.new.encode(), replacements).decode()
    edit = Edit(*use.span, fitted(source, precedence(tree), use.node))
    return plan._replace(edits=(edit,), additions=tuple(dict.fromkeys(additions)))


def _is_more_than_read(use: Use) -> bool:
    """In a `case`, only a dotted name or a literal may stand."""
    is_pattern = any(node.type == "case_pattern" for node in use.ancestors)
    return is_pattern or bool(use.name.rest) or use.call is not None
