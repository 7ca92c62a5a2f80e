"""Places where changing the text of a use could change more than the name."""

from __future__ import annotations

from itertools import pairwise

from jaxup.fixes.expressions import is_printed
from jaxup.fixes.plan import TEXT_IS_PRINTED
from jaxup.semantic.guards import is_fallback
from jaxup.semantic.import_graph import module_name
from jaxup.semantic.memo import memoized
from jaxup.semantic.model import SemanticModel
from jaxup.semantic.patches import is_patched
from jaxup.semantic.uses import Use
from jaxup.source.syntax import dotted_text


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
    if not {"__name__", "__qualname__", "__module__"}.isdisjoint(use.name.rest):
        return "the code reads its name"
    if is_fallback(use):
        return "it is one arm of a fallback"
    if use.is_patched:
        return "this file assigns to it"
    return patch_of(use)


def patch_of(use: Use) -> str | None:
    """The obstacle, if the project replaces something on the way to the name, so that its spelling counts."""
    module = use.module
    written = (
        [module_name(module.path), *dotted_text(use.node).split(".")] if use.form == "expression" else []
    )
    chain = ".".join(written[: len(written) - len(use.name.rest)])
    return patch_on_path(module, chain) or patch_on_path(module, use.name.symbol)


@memoized()
def patch_on_path(module: SemanticModel, dotted: str) -> str | None:
    """The obstacle, if the project replaces a name or a module above it."""
    for owner, member in pairwise(dotted.split(".")):
        if is_patched(module, owner, member):
            return f"the project patches `{owner}.{member}`"
    return None


def ambiguity(use: Use) -> str:
    return f"`{use.root}` may stand for something else"
