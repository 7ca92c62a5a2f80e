"""`.lower` on a function of the project's that wraps a jitted one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.sites import Site, method_call
from jaxup.rules.rule import Diagnostic
from jaxup.semantic import hints
from jaxup.semantic.inference import decorators, is_jit
from jaxup.semantic.module import SemanticModel
from jaxup.source.syntax import arguments, field


def scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    for dot in re.finditer(rb"\.(?:lower|trace|eval_shape)\((?!\))", module.code):
        name = hints.receiver_text(module.code, dot.start())
        if not name or not (b"def %b(" % name in module.code or b"\n%b = " % name in module.code):
            continue
        found = method_call(module, dot.start())
        if found and _wraps_jit(module, found[0]) and (site := Site(module, found[0], behaviour, target)):
            assumes = "the wrapper, which was skipped before, can be traced and leaves the result alone"
            yield site.problem(site.wrap(found[0], "jax.jit", assumes=assumes))


def _wraps_jit(module: SemanticModel, function: Node) -> bool:
    definitions = module.definitions(function)
    if len(definitions) != 1:
        return False
    home, binding = definitions[0]
    layers = decorators(binding.node)
    if binding.value is not None and binding.value.type == "call":
        layers = [field(binding.value, "function"), *arguments(binding.value)[:1]]
    return (
        len(layers) > 1 and any(is_jit(home, each) for each in layers[1:]) and _copies_dict(home, layers[0])
    )


def _copies_dict(module: SemanticModel, decorator: Node) -> bool:
    """Whether it makes a new function, whose `lower` came only from `functools.wraps`."""
    function = field(decorator, "function") if decorator.type == "call" else decorator
    sources = [binding.node.text or b"" for _, binding in module.definitions(function)]
    return bool(sources) and all(
        each.startswith(b"def ") and b"wraps(" in each and not re.search(rb"lower|\bjit\(", each)
        for each in sources
    )
