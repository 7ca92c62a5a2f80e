"""A tree map whose first tree has `None` where another has a value."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from jaxup.catalog import classes
from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.fixes.argument_editor import ArgumentEditor
from jaxup.fixes.plan import Declined
from jaxup.rules.behaviour.sites import Site, around
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.calls import read_call
from jaxup.semantic.module import SemanticModel
from jaxup.semantic.shapes import value_of
from jaxup.semantic.uses import Use
from jaxup.source.syntax import arguments, children, field, text

_CONTAINERS = ("dictionary", "list", "tuple")
_NOT_NONE = (*_CONTAINERS, "integer", "float", "string", "true", "false")


def _items(node: Node) -> dict[str, Node]:
    if node.type == "dictionary":
        pairs = (pair for pair in children(node) if pair.type == "pair")
        return {text(field(pair, "key")).strip("\"'"): field(pair, "value") for pair in pairs}
    if node.type == "call" and text(field(node, "function")) == "dict":
        named = (each for each in arguments(node) if each.type == "keyword_argument")
        return {text(field(each, "name")): field(each, "value") for each in named}
    is_plain = node.type in _CONTAINERS and not any(text(item).startswith("*") for item in children(node))
    return {str(index): item for index, item in enumerate(children(node))} if is_plain else {}


def _clashes(module: SemanticModel, first: Node, other: Node) -> bool:
    if first.type == "none":
        other = value_of(module, other)
        return other.type in _NOT_NONE or module.inference.surely(other, classes.ARRAY)
    others = _items(other)
    return any(_clashes(module, item, others[key]) for key, item in _items(first).items() if key in others)


def _unchanged(module: SemanticModel, node: Node) -> Node:
    """The display behind a variable, unless its items are assigned to."""
    value, change = value_of(module, node), rb"%b(?:\[[^\n=]*\] *=[^=]|\.update\()"
    is_display = value != node and bool(_items(value))
    return node if is_display and re.search(change % re.escape(node.text or b""), module.code) else value


def check(use: Use, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    module = use.module
    call = read_call(module, use.call) if use.call else None
    if call is None or len(call.arguments) < 3 or any(each.kind != "positional" for each in call.arguments):
        return
    function, *trees = (each.value for each in call.arguments)
    first, *others = (_unchanged(module, tree) for tree in trees)
    certain = any(_clashes(module, first, other) for other in others)
    names = (
        children(field(function, "parameters"))
        if function.type == "lambda" and function.named_child_count > 1
        else []
    )
    leaf = names[use.name.symbol.endswith("with_path")] if len(names) > 1 else None
    leaf = leaf if leaf and leaf.type == "identifier" else None
    # A function that tests for `None` was written in the belief that it gets one.
    expects_none = leaf is not None and re.search(rf"\b{text(leaf)} is (?:not )?None", text(function))
    if not (certain or expects_none) or not (site := Site(module, use.node, behaviour, target)):
        return
    remedy = None
    if certain and leaf:
        editor, body = ArgumentEditor(module, call), field(function, "body")
        editor.add("is_leaf", "lambda x: x is None")
        remedy = editor.plan(behaviour.advice)
        if not isinstance(remedy, Declined):
            guard = around(body, f"None if {text(leaf)} is None else ", "")
            remedy = remedy._replace(edits=(*guard, *remedy.edits))
    yield site.problem(remedy, certain=certain, symbol=use.name.symbol)
