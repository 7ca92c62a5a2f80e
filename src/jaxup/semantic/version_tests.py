"""Comparisons with a library's version number."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from tree_sitter import Node

from jaxup import catalog
from jaxup.catalog.facts import Releases
from jaxup.source.syntax import arguments, children, descendants, field, string_value, text, unwrapped

if TYPE_CHECKING:
    from jaxup.catalog import Library
    from jaxup.semantic.module import SemanticModel

OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_NUMBERS = r"v?(\d+(?:\.\d+)*)(\.?(?:dev|rc|a|b))?"
_SUBSCRIPT = r"\[\s*(0?:)?\s*(\d)\s*\]"
_MAXIMUM_HOPS = 4


class VersionOf(NamedTuple):
    """An expression that derives from a library's version."""

    library: Library
    source: str
    """The text of the expression and of all that it derives from."""
    is_text: bool
    """The bare string, which Python compares letter by letter."""


def version_in(module: SemanticModel, node: Node, hops: int = 0) -> VersionOf | None:
    """Follows variables, helper functions and the project's imports in search of a version."""
    node = unwrapped(node)
    is_plain = node.type in ("identifier", "attribute")
    for part in descendants(node, "attribute", "identifier", "call"):
        found = _version_at(module, part, hops)
        if found:
            whole = part == node and (is_plain or found.source == text(node))
            return VersionOf(found.library, f"{text(node)} {found.source}", found.is_text and whole)
    return None


def _version_at(module: SemanticModel, node: Node, hops: int) -> VersionOf | None:
    source = text(node)
    if node.type == "call":
        function, given = text(field(node, "function")).lower(), arguments(node)
        if "version" in function or "distribution" in function:
            asked = given and (string_value(given[0]) or module.resolver.dotted(given[0]))
            library = catalog.owner(asked or "")
            return VersionOf(library, source, function.endswith("version")) if library else None
        return None
    parent = node.parent
    if parent is not None and parent.type == "attribute" and parent.start_byte != node.start_byte:
        return None
    for reference in module.resolver.meaning(node).references:
        library = catalog.owner(reference.module.partition(".")[0])
        last = reference.dotted.rpartition(".")[2]
        if library and "version" in last:
            return VersionOf(library, reference.dotted, last == "__version__")
    if hops < _MAXIMUM_HOPS:
        for owner, binding in module.definitions(node):
            body = binding.value or binding.node.child_by_field_name("right")
            if binding.node.type == "function_definition" and _is_about_versions(binding.node):
                body = field(binding.node, "body")
            if body is not None and (found := version_in(owner, body, hops + 1)):
                return found if binding.value else found._replace(is_text=False)
    return _named_like_a_version(source)


def _is_about_versions(function: Node) -> bool:
    return function.end_byte - function.start_byte < 1500 and b"version" in (function.text or b"")


def _named_like_a_version(source: str) -> VersionOf | None:
    """For `JAX_VERSION` and `is_jax_version` from code that isn't at hand."""
    words = re.split(r"[._]", source.lower())
    library = next(filter(None, map(catalog.owner, words)), None) if "version" in words else None
    return VersionOf(library, source, False) if library else None


def releases_where(version: VersionOf, symbol: str, other: Node, module: SemanticModel) -> Releases | None:
    """The releases on which `version <symbol> other` holds, if that can be told."""
    literal = _literal(module, other)
    project = literal is not None and _projection(version, literal)
    if not project or symbol not in OPERATORS:
        return None
    expected = project(literal) if isinstance(literal, str) else literal
    return version.library.such_that(lambda release: OPERATORS[symbol](project(release), expected))


def _projection(version: VersionOf, literal: str | int | tuple[int, ...]) -> Callable[[str], Any] | None:
    """How a release's number looks by the time that it is compared with the literal."""
    if "extension_version" in version.source or "api_version" in version.source:
        return None
    subscript = re.search(_SUBSCRIPT, version.source)
    index = int(subscript[2]) if subscript else None
    is_slice = bool(subscript and subscript[1])
    if isinstance(literal, int):
        return None if index is None or is_slice else lambda release: _numbers(release)[index]
    if isinstance(literal, tuple):
        return lambda release: _numbers(release)[: index if is_slice else 3]
    if version.is_text:
        return str
    return _ordered if re.match(_NUMBERS, literal) else None


def _numbers(release: str) -> tuple[int, ...]:
    """Padded, so that any one-digit subscript finds a number."""
    return (*map(int, re.findall(r"\d+", release)), *[0] * 10)


def _ordered(version: str) -> tuple[int, ...]:
    match = re.match(_NUMBERS, version)
    assert match is not None
    return (*_numbers(match[1])[:4], -1 if match[2] else 0)


def _literal(module: SemanticModel, node: Node, hops: int = 0) -> str | int | tuple[int, ...] | None:
    node = unwrapped(node)
    if node.type == "integer" and text(node).isdigit():
        return int(text(node))
    if node.type in ("tuple", "list") and all(text(item).isdigit() for item in children(node)):
        return tuple(int(text(item)) for item in children(node))
    if node.type == "call" and len(given := arguments(node)) == 1:
        return _literal(module, given[0], hops)
    if node.type in ("identifier", "attribute") and hops < _MAXIMUM_HOPS:
        definitions = module.definitions(node)
        if len(definitions) == 1 and (value := definitions[0][1].value):
            return _literal(definitions[0][0], value, hops + 1)
    return string_value(node)
