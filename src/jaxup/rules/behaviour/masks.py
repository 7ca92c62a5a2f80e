"""A reduction whose `where` holds numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from jaxup.catalog import classes
from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.changes.behaviours.arrays import REDUCTIONS
from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.sites import Site, followed_by
from jaxup.rules.rule import Diagnostic
from jaxup.semantic import hints
from jaxup.semantic.module import SemanticModel
from jaxup.semantic.shapes import holds_numbers
from jaxup.source.syntax import ancestors, field, text

_SOURCE = re.compile(rb"astype\((?!bool)|array\(|ones\(|zeros\(|where\(")


def scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    code = module.code
    for keyword in re.finditer(rb"where=", code):
        mask_text = hints.rest_of_expression(code, keyword.end())
        if not any(map(_SOURCE.search, hints.origins(code, mask_text, keyword.start(), 1))):
            continue
        argument = module.outline.node_at(keyword.start()).parent
        if (
            argument is None
            or argument.type != "keyword_argument"
            or text(field(argument, "name")) != "where"
        ):
            continue
        call, mask = ancestors(argument)[2], field(argument, "value")
        symbol = _reduction(module, field(call, "function")) if call.type == "call" else None
        if (
            symbol in REDUCTIONS
            and holds_numbers(module, mask)
            and (site := Site(module, mask, behaviour, target))
        ):
            edits = followed_by(mask, ".astype(bool)")
            remedy = site.plan(behaviour.advice, *edits, assumes="the mask holds only 0 and 1")
            yield site.problem(remedy, symbol=symbol or "")


def _reduction(module: SemanticModel, function: Node) -> str | None:
    if function.type == "attribute" and module.inference.surely(field(function, "object"), classes.ARRAY):
        return f"jax.numpy.{text(field(function, 'attribute'))}"
    return module.resolver.dotted(function)
