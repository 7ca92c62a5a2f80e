"""The releases on which a function is called, as far as its own file decides that."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from jaxup.catalog.lookup import union
from jaxup.catalog.reach import EVERYWHERE, Reach
from jaxup.semantic.bindings import MODULE, Binding, scopes_around
from jaxup.source.syntax import ancestors, call_taking, contains, descendants, field, text

if TYPE_CHECKING:
    from jaxup.semantic.module import SemanticModel


def called_on(module: SemanticModel, function: Node) -> Reach:
    """A private function runs only where its callers do, and a stand-in only where it is put in."""
    if function.type == "lambda":
        return _as_default(module, function)
    name = text(field(function, "name"))
    if name.startswith("test") and (scope := scopes_around(ancestors(function))[0]).is_class:
        return returns_from([(module, binding) for binding in module.scopes.bindings("setUp", scope)])
    if name.startswith("_") and not name.endswith("__"):
        mentions = [node for node in module.scopes.identifiers(name, MODULE) if not contains(function, node)]
    elif f"\n{name} = ".encode() in module.code:
        values = [binding.value for binding in module.scopes.final(name) if binding.value]
        mentions = [
            node for value in values for node in descendants(value, "identifier") if text(node) == name
        ]
    else:
        return EVERYWHERE
    callers = [module.guards.reach(node) & _as_default(module, node) for node in mentions]
    return union(callers) if callers else EVERYWHERE


def _as_default(module: SemanticModel, function: Node) -> Reach:
    """In `getattr(jax, "name", function)`, it is taken only where the name is missing."""
    call, position = call_taking(function) or (None, 0)
    if call is None or position != 2 or text(field(call, "function")) != "getattr":
        return EVERYWHERE
    return module.conditions.truth(call).false


def returns_from(definitions: list[tuple[SemanticModel, Binding]]) -> Reach:
    """Where a function that may raise, or skip a test, gets to its end."""
    if len(definitions) != 1 or definitions[0][1].node.type != "function_definition":
        return EVERYWHERE
    home, body = definitions[0][0], field(definitions[0][1].node, "body")
    if any(descendants(body, "return_statement", "yield")):
        return EVERYWHERE
    return home.guards.past_statements(body, body.end_byte)
