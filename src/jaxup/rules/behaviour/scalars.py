"""`float(x)` or `int(x)` of an array that has an axis of length 1."""

from __future__ import annotations

import re
from collections.abc import Iterator

from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.sites import Site, followed_by
from jaxup.rules.rule import Diagnostic
from jaxup.semantic import hints
from jaxup.semantic.module import SemanticModel
from jaxup.semantic.shapes import shape_of
from jaxup.source.lexical import line_end
from jaxup.source.syntax import arguments, call_of, text

_CONVERSION = re.compile(rb"t\((?:(?<=[^\w.]float\()|(?<=[^\w.]int\())")
_ONE_ELEMENT = re.compile(rb"\((?:1[,)]|\w+, 1\)|\[+[\d.-]+\])|:1\]")
_NEARBY = 300


def scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    code = module.code
    for opening in _CONVERSION.finditer(code):
        start = opening.end() - 1
        if not _ONE_ELEMENT.search(code, max(start - _NEARBY, 0), line_end(code, start)):
            continue
        texts = list(hints.origins(code, hints.call_text(code, start), start))
        if not any(map(_ONE_ELEMENT.search, texts)) or module.outline.regions.at(start) != "code":
            continue
        function = module.outline.node_at(opening.start())
        call = call_of(function) if function.type == "identifier" else None
        given = arguments(call) if call else []
        shape = shape_of(module, given[0]) if len(given) == 1 else None
        is_builtin = shape and module.resolver.dotted(function) == f"builtins.{text(function)}"
        if (
            is_builtin
            and set(shape or ()) <= {1, None}
            and (site := Site(module, given[0], behaviour, target))
        ):
            yield site.problem(site.plan(behaviour.advice, *followed_by(given[0], ".item()")))
