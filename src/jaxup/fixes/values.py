"""Writing a constant's value in the place of its name."""

from __future__ import annotations

from jaxup.catalog.changes.kinds import Template
from jaxup.catalog.reach import Reach
from jaxup.fixes.expressions import expression_in, fitted, precedence
from jaxup.fixes.hazards import hazard
from jaxup.fixes.importer import Spelling, spell
from jaxup.fixes.plan import Declined, Remedy, left_to_a_person, plan_of
from jaxup.semantic.uses import Use
from jaxup.source.document import Edit


def substitute(template: Template, use: Use, target: Reach) -> Remedy:
    plan, magnitude = plan_of(template), template.new.removeprefix("-")
    is_dotted = expression_in(magnitude).type == "attribute"
    spelling = spell(magnitude, use, target) if is_dotted else Spelling(magnitude)
    if isinstance(spelling, Declined):
        return left_to_a_person(plan, spelling.advice)
    if obstacle := hazard(use) or ("it is not used as a plain value here" if _is_more_than_read(use) else ""):
        return left_to_a_person(plan, obstacle)
    source = template.new.removesuffix(magnitude) + spelling.text
    edit = Edit(*use.span, fitted(source, precedence(expression_in(source)), use.node))
    return plan._replace(edits=(edit,), additions=spelling.additions)


def _is_more_than_read(use: Use) -> bool:
    """In a `case`, only a dotted name or a literal may stand."""
    is_pattern = any(node.type == "case_pattern" for node in use.ancestors)
    return is_pattern or bool(use.name.rest) or use.call is not None or use.place != use.node
