"""Unwrapping a jaxpr for as long as it is a `ClosedJaxpr`."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.sites import Site, around
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.uses import Use
from jaxup.source.syntax import arguments, children, field, is_field, text


def check(use: Use, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    if len(use.ancestors) < 4:
        return
    test, branch = use.ancestors[2:4]
    if (
        test.type != "call"
        or not is_field(test, branch, "condition")
        or use.module.resolver.dotted(field(test, "function")) != "builtins.isinstance"
    ):
        return
    value = arguments(test)[0]
    if (
        value.type == "identifier"
        and _repeats(branch, text(value), use.ancestors)
        and (site := Site(use.module, test, behaviour, target))
    ):
        unwrapped = f"{text(value)}.jaxpr is not {text(value)}"
        edits = around(test, "", f" and {unwrapped}")
        assumes = "the code that follows needs no constants kept apart from the jaxpr"
        yield site.problem(site.plan(f"also test `{unwrapped}`", *edits, assumes=assumes))


def _repeats(branch: Node, variable: str, around_it: list[Node]) -> bool:
    """Whether all that the branch does is to come back to the same test with `variable.jaxpr`."""
    body = branch.child_by_field_name("body") or branch.child_by_field_name("consequence")
    statements = children(body) if body else []
    if len(statements) != 1:
        return False
    if branch.type == "while_statement":
        return text(statements[0]) == f"{variable} = {variable}.jaxpr"
    function = next((node for node in around_it if node.type == "function_definition"), None)
    call = next(iter(children(statements[0])), None)
    if function is None or call is None or call.type != "call":
        return False
    header = [text(each).partition(":")[0] for each in children(field(function, "parameters"))]
    return text(field(call, "function")) == text(field(function, "name")) and any(
        (parameter, text(given)) == (variable, f"{variable}.jaxpr")
        for parameter, given in zip(header, arguments(call), strict=False)
    )
