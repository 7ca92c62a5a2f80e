"""The first item of a compiled function's cost analysis."""

from __future__ import annotations

from collections.abc import Iterator

from jaxup.catalog import classes
from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.sites import Site, matches, method_call
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.flow import reads_of_result
from jaxup.semantic.module import SemanticModel
from jaxup.source.document import Edit
from jaxup.source.syntax import call_taking, children, outer, text


def scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    for dot in matches(module, rb"\.cost_analysis\("):
        found = method_call(module, dot.start())
        owner = found and module.inference.of(found[0])
        if found is None or (owner and owner.cls != classes.COMPILED):
            continue
        reads = reads_of_result(module, found[1])
        is_tested = any(
            (taking := call_taking(each)) and text(taking[0]).startswith(("isinstance(", "type("))
            for each in reads
        )
        for read in () if is_tested else reads:
            value, item = outer(read)
            is_first = item.type == "subscript" and [text(each) for each in children(item)] == [
                text(value),
                "0",
            ]
            if is_first and (site := Site(module, item, behaviour, target)):
                edit = Edit(value.end_byte, item.end_byte, "")
                yield site.problem(site.needs_floor() or site.plan(behaviour.advice, edit))
