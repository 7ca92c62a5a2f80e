"""Places where changing the text of a use could change more than the name."""

from __future__ import annotations

from jaxup.fixes.expressions import is_printed
from jaxup.fixes.plan import TEXT_IS_PRINTED
from jaxup.semantic.guards import is_fallback
from jaxup.semantic.uses import Use


def hazard(use: Use) -> str | None:
    """Why the use must be left to a person, if it must."""
    module = use.module
    if use.form == "string":
        return "the name is in a string"
    if not use.certain or (use.form == "expression" and len({r.dotted for r in use.root_references}) > 1):
        return ambiguity(use)
    if module.tree.has_comment(*use.span):
        return "a comment stands inside the name"
    if is_printed(use.place):
        return TEXT_IS_PRINTED
    if is_fallback(use):
        return "it is one arm of a fallback"
    if use.is_patched:
        return "this file assigns to it"
    return None


def ambiguity(use: Use) -> str:
    return f"`{use.root}` may stand for something else"
