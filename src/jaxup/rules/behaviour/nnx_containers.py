"""A plain list, tuple or dict of modules, variables or arrays, as an attribute of an NNX module."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from jaxup.catalog import classes
from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.sites import Site, matches
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.bindings import FUNCTIONS
from jaxup.semantic.module import SemanticModel
from jaxup.semantic.shapes import value_of
from jaxup.source.syntax import ancestors, arguments, children, descendants, field, text

_ASSIGNED = rb"self\.(\w+)(?: *:[^=\n]+)? *= *(?:[\[{(]|(?:list|dict|tuple)\(|\w+ *[\r\n])"
_DISPLAYS = (
    "list",
    "tuple",
    "dictionary",
    "expression_list",
    "list_comprehension",
    "dictionary_comprehension",
)
_DATA = (classes.NNX_MODULE, classes.VARIABLE, classes.ARRAY)


def scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    for match in matches(module, _ASSIGNED):
        owner = module.outline.node_at(match.start())
        assignment = ancestors(owner)[2] if owner.type == "identifier" else owner
        instance = module.inference.of(owner) if assignment.type == "assignment" else None
        if instance is None or instance.cls != classes.NNX_MODULE or instance.own is None:
            continue
        source = module.code[slice(*module.scopes.extent(instance.own[1]))]
        if re.search(rb"pytree *= *False|\b%b *:.*\b(?:Data\[|data\()" % match[1], source):
            continue
        value = field(assignment, "right")
        display = value_of(module, value)
        if not _is_container(display):
            continue
        filled = [field(assignment, "left"), *([value] if value.type == "identifier" else [])]
        has_data = _has_data(module, display) or any(_is_filled_with_data(module, each) for each in filled)
        if has_data and (site := Site(module, value, behaviour, target)):
            yield site.problem(site.wrap(value, "flax.nnx.data"))


def _is_container(node: Node) -> bool:
    return node.type in _DISPLAYS or text(node).startswith(("list(", "dict(", "tuple("))


def _has_data(module: SemanticModel, node: Node) -> bool:
    if node.type in ("pair", "keyword_argument"):
        return _has_data(module, field(node, "value"))
    if node.type.endswith(("comprehension", "generator_expression")):
        return _has_data(module, field(node, "body"))
    if _is_container(node):
        return any(
            _has_data(module, item) for item in (arguments(node) if node.type == "call" else children(node))
        )
    return module.inference.surely(node, *_DATA)


def _is_filled_with_data(module: SemanticModel, container: Node) -> bool:
    function = next((each for each in ancestors(container) if each.type in FUNCTIONS), container)
    name = text(container)
    for node in descendants(function, "call", "assignment", "augmented_assignment"):
        if node.type == "call":
            adds = text(field(node, "function")) in (f"{name}.append", f"{name}.extend", f"{name}.insert")
            added = arguments(node)[-1:] if adds else []
        else:
            left = text(field(node, "left"))
            adds = left.startswith(f"{name}[") or (left == name and node.type != "assignment")
            added = node.children_by_field_name("right") if adds else []
        if any(_has_data(module, each) for each in added):
            return True
    return False
