"""Comparisons with a library's version number."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from tree_sitter import Node

from jaxup import catalog
from jaxup.catalog import Library
from jaxup.catalog.facts import Releases
from jaxup.semantic.bindings import is_read
from jaxup.semantic.helper_functions import helper_called, own_constructs
from jaxup.semantic.memo import memoized
from jaxup.semantic.model import SemanticModel
from jaxup.source.syntax import (
    arguments,
    call_of,
    callee_text,
    children,
    descendants,
    dotted_text,
    field,
    string_value,
    text,
    tokens_of,
    unwrapped,
)

OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_NUMBERS = r"v?(\d+(?:\.\d+)*)(\.?(?:dev|rc|a|b))?"
_MAXIMUM_HOPS = 4


class VersionOf(NamedTuple):
    """An expression that derives from a library's version."""

    library: Library
    is_text: bool
    """The bare string, which Python compares letter by letter."""
    is_release: bool = True
    """False for a number that only goes along with releases, such as `xla_extension_version`."""
    subscript: int | slice | None = None
    """The part of its numbers that is taken."""


@memoized()
def version_in(module: SemanticModel, node: Node, hops: int = 0) -> VersionOf | None:
    """Follows variables, helper functions and the project's imports in search of a version."""
    node = unwrapped(node)
    for part in descendants(node, "attribute", "identifier", "call"):
        if found := _version_at(module, part, hops):
            subscripts = (each for each in map(_index_in, descendants(node, "subscript")) if each is not None)
            return found._replace(
                is_text=found.is_text and part == node, subscript=next(subscripts, found.subscript)
            )
    return None


def _index_in(subscript: Node) -> int | slice | None:
    """For `[1]`, `[:2]` and `[0:2]`."""
    *start, last = tokens_of(field(subscript, "subscript"))
    if not (last.isdecimal() and len(last) == 1 and start in ([], [":"], ["0", ":"])):
        return None
    return slice(int(last)) if start else int(last)


def _version_at(module: SemanticModel, node: Node, hops: int) -> VersionOf | None:
    if node.type == "call":
        return _returned_by(module, node, hops)
    if node.type == "identifier" and not is_read(node):
        return None
    for reference in module.resolve(node).references:
        library = catalog.owner(reference.module.partition(".")[0])
        last = reference.dotted.rpartition(".")[2]
        if library and "version" in last:
            return VersionOf(
                library, last == "__version__", not last.endswith(("extension_version", "api_version"))
            )
    for home, binding in module.definitions(node) if hops < _MAXIMUM_HOPS and not call_of(node) else ():
        value = binding.value or binding.node.child_by_field_name("right")
        if value is not None and (found := version_in(home, value, hops + 1)):
            return found if binding.value else found._replace(is_text=False)
    return _named_like_a_version(dotted_text(node))


def _returned_by(module: SemanticModel, call: Node, hops: int) -> VersionOf | None:
    function, given = callee_text(call).lower(), arguments(call)
    if given and ("version" in function or "distribution" in function):
        asked = string_value(given[0]) or module.qualified_name(given[0])
        if library := catalog.owner(asked or ""):
            return VersionOf(library, function.endswith("version"))
    helper = helper_called(module, call) if hops < _MAXIMUM_HOPS else None
    for statement in own_constructs(*helper, "return") if helper else ():
        if helper and (found := version_in(helper[0], statement, hops + 1)):
            return found
    return None


def _named_like_a_version(dotted: str) -> VersionOf | None:
    """For `JAX_VERSION` and `is_jax_version` from code that isn't at hand."""
    words = re.split(r"[._]", dotted.lower())
    library = next(filter(None, map(catalog.owner, words)), None) if "version" in words else None
    return VersionOf(library, False, "extension" not in words and "api" not in words) if library else None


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
    part = version.subscript
    if not version.is_release:
        return None
    if isinstance(literal, int):
        return (lambda release: _numbers(release)[part]) if isinstance(part, int) else None
    if isinstance(literal, tuple):
        return lambda release: _numbers(release)[part if isinstance(part, slice) else slice(3)]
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
