"""Writing a constant's value in the place of its name."""

from __future__ import annotations

from jaxup.catalog.changes.kinds import Template
from jaxup.catalog.reach import Reach
from jaxup.fixes.expressions import expression_in, fitted, precedence
from jaxup.fixes.hazards import hazard
from jaxup.fixes.importer import Spelling, spell
from jaxup.fixes.plan import Declined, Plan, Remedy, not_fixed
from jaxup.semantic.uses import Use
from jaxup.source.document import Edit


def substitute(template: Template, use: Use, target: Reach) -> Remedy:
    description, magnitude = template.order, template.new.removeprefix("-")
    is_dotted = expression_in(magnitude).type == "attribute"
    spelling = spell(magnitude, use, target) if is_dotted else Spelling(magnitude)
    if isinstance(spelling, Declined):
        return not_fixed(description, spelling.advice)
    if obstacle := hazard(use) or ("it is not used as a plain value here" if _is_more_than_read(use) else ""):
        return not_fixed(description, obstacle)
    source = template.new.removesuffix(magnitude) + spelling.text
    edit = Edit(*use.span, fitted(source, precedence(expression_in(source)), use.node))
    return Plan(description, (edit,), spelling.additions, (), template.assumes)


def _is_more_than_read(use: Use) -> bool:
    """In a `case`, only a dotted name or a literal may stand."""
    is_pattern = any(node.type == "case_pattern" for node in use.ancestors)
    return is_pattern or bool(use.name.rest) or use.call is not None or use.place != use.node
