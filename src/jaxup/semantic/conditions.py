"""On which releases a condition can be true, and on which false."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import union
from jaxup.catalog.reach import EVERYWHERE, Reach, only
from jaxup.semantic.bindings import Binding, scopes_around
from jaxup.semantic.control_flow import exits
from jaxup.semantic.introspection import inspected_in, library_of, member_presence
from jaxup.semantic.references import Reference, Resolution
from jaxup.semantic.version_tests import VersionOf, releases_where, version_in
from jaxup.source.syntax import (
    ancestors,
    arguments,
    children,
    descendants,
    field,
    last_word,
    one_line,
    string_value,
    text,
    unwrapped,
)

if TYPE_CHECKING:
    from jaxup.catalog import Library
    from jaxup.semantic.module import SemanticModel

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_MAY_COMPARE_VERSIONS = rb"""(?i:ver|jax|flax|optax|m(?:aj|in)or)|["']\d+\.\d|[(\[] ?0 ?, ?\d|[A-Z] *[<>]"""
_MAY_ASK_ABOUT_VERSIONS = rb"(?i)ver|jax|flax|optax|new|old|least|legacy|modern|support|\bhas_|_has\b|_has_"
_LARGEST_HELPER = 1500


class Truth(NamedTuple):
    true: Reach
    false: Reach

    def negated(self) -> Truth:
        return Truth(self.false, self.true)


EITHER = Truth(EVERYWHERE, EVERYWHERE)
_ALWAYS = Truth(EVERYWHERE, 0)


def _split(library: Library, releases: Releases | None) -> Truth:
    """A version test that can't be worked out hides both arms: a false alarm costs more than a miss."""
    if releases is None:
        return Truth(only(library, 0), only(library, 0))
    return Truth(only(library, releases), only(library, ~releases))


class Conditions:
    def __init__(self, module: SemanticModel) -> None:
        self._module = module
        self._known: dict[tuple[int, int], Truth] = {}

    def truth(self, node: Node) -> Truth:
        """A constant such as `DEBUG = False` is no guard: it may be switched tomorrow."""
        truth = self._evaluate(node)
        return truth if truth.true and truth.false else EITHER

    def cases(self, subject: Node) -> Reach:
        """Where the cases of a `match` are judged: nowhere, if it is on a version."""
        version = version_in(self._module, subject) if self._module.guards.tests_releases else None
        return _split(version.library, None).true if version else EVERYWHERE

    def _evaluate(self, node: Node) -> Truth:
        key = node.byte_range
        if key not in self._known:
            self._known[key] = EITHER  # What a flag that depends on itself sees.
            self._known[key] = self._of_expression(unwrapped(node))
        return self._known[key]

    def _of_expression(self, node: Node) -> Truth:
        kind = node.type
        if kind == "true":
            return _ALWAYS
        if kind in ("false", "none"):
            return _ALWAYS.negated()
        if kind == "not_operator":
            return self._evaluate(field(node, "argument")).negated()
        if kind == "boolean_operator":
            left, right = self.truth(field(node, "left")), self.truth(field(node, "right"))
            if text(field(node, "operator")) == "and":
                return Truth(left.true & right.true, left.false | right.false)
            return Truth(left.true | right.true, left.false & right.false)
        if kind == "named_expression":
            return self._evaluate(field(node, "value"))
        if kind == "comparison_operator":
            return self._of_comparison(node)
        if kind == "call":
            return self._of_call(node)
        if kind in ("identifier", "attribute"):
            return self._of_variable(node)
        return EITHER

    def presence(self, meaning: Resolution) -> Truth:
        """Where the name exists, and where it doesn't."""
        true = false = 0
        for reference in meaning.references:
            name = reference.name()
            if name is None:
                return EITHER
            exists, missing = ~name.missing, name.missing
            if name.rest:
                member = name.library.entry(f"{name.symbol}.{'.'.join(name.rest)}")
                if member is None:
                    return EITHER
                exists, missing = member.attribute | ~name.library.ran, ~member.attribute & name.library.ran
            missing |= union(on for step in name.steps[-1:] for on in step.unloaded.values())
            true |= reference.reach & only(name.library, exists)
            false |= reference.reach & only(name.library, missing)
        return Truth(true, false) if meaning.references else EITHER

    def _of_variable(self, node: Node) -> Truth:
        definitions = self._module.definitions(node)
        if not definitions:
            return self._of_field(node)
        owner = definitions[0][0]
        bindings = [binding for module, binding in definitions if module is owner]
        truths = [owner.conditions._of_binding(binding) for binding in bindings]
        if all(truth == EITHER for truth in truths):
            return EITHER
        reaches = owner.resolver.reaches(bindings)
        return Truth(
            union(reach & truth.true for reach, truth in zip(reaches, truths, strict=True)),
            union(reach & truth.false for reach, truth in zip(reaches, truths, strict=True)),
        )

    def _of_field(self, node: Node) -> Truth:
        """A flag that a class keeps, as in `self.is_new`."""
        module, (owner, _, name) = self._module, text(node).partition(".")
        if owner not in ("self", "cls") or not module.guards.tests_releases:
            return EITHER
        scope = next((each for each in scopes_around(ancestors(node)) if each.is_class), None)
        if scope is None:
            return EITHER
        values = [binding.value for binding in module.scopes.bindings(name, scope)]
        values += [
            each.child_by_field_name("right") for each in module.inference.field_assignments(scope, name)
        ]
        return self.truth(values[0]) if len(values) == 1 and values[0] else EITHER

    def _of_binding(self, binding: Binding) -> Truth:
        if binding.value is not None and binding.value.type != "attribute":
            return self._evaluate(binding.value)
        return _ALWAYS if self._module.resolver.of_binding(binding).references else EITHER

    def _of_comparison(self, node: Node) -> Truth:
        operands = children(node)
        symbols = [one_line(symbol) for symbol in node.children_by_field_name("operators")]
        if operands[-1].type == "none" and symbols in (["is"], ["is not"], ["=="], ["!="]):
            truth = self._evaluate(operands[0])
            return truth if symbols[0] in ("is not", "!=") else truth.negated()
        if operands[-1].type in ("true", "false") and symbols in (["is"], ["=="]):
            truth = self.truth(operands[0])
            return truth if operands[-1].type == "true" else truth.negated()
        if symbols in (["in"], ["not in"]) and (member := string_value(operands[0])):
            truth = self._of_membership(member, operands[1])
            return truth if symbols == ["in"] else truth.negated()
        true, false = EVERYWHERE, 0
        if re.search(_MAY_COMPARE_VERSIONS, node.text or b""):
            for left, symbol, right in zip(operands, symbols, operands[1:], strict=False):
                truth = self._of_pair(left, symbol, right)
                true, false = true & truth.true, false | truth.false
        return Truth(true, false or EVERYWHERE)

    def _of_pair(self, left: Node, symbol: str, right: Node) -> Truth:
        for side, relation, other in ((left, symbol, right), (right, _MIRRORED.get(symbol, symbol), left)):
            if version := version_in(self._module, side):
                return _split(version.library, releases_where(version, relation, other, self._module))
        return EITHER

    def _of_membership(self, member: str, container: Node) -> Truth:
        """`"x" in dir(jax)`, and `"x" in inspect.signature(jax.f).parameters`."""
        holder = None
        if container.type == "attribute" and text(field(container, "attribute")) == "__dict__":
            holder = field(container, "object")
        elif container.type == "call" and text(field(container, "function")) in ("dir", "vars"):
            holder = next(iter(arguments(container)), None)
        if holder:
            return self.presence(self._module.resolver.meaning(holder).then(member))
        return self._of_inspection(container)

    def _of_inspection(self, node: Node) -> Truth:
        may_inspect = self._module.guards.tests_releases or re.search(
            rb"argspec\(|__code__", node.text or b""
        )
        library = inspected_in(self._module, node) if may_inspect else None
        return _split(library, None) if library else EITHER

    def _of_attribute_test(self, holder: Node, attribute: str | None) -> Truth:
        if attribute is None:
            library = library_of(self._module, holder)
            return _split(library, None) if library else EITHER
        meaning = self._module.resolver.meaning(holder)
        if not meaning.references and (found := member_presence(self._module, holder, attribute)):
            return _split(*found)
        return self.presence(self._module.resolver.attribute(meaning, attribute))

    def _of_call(self, call: Node) -> Truth:
        function, given = field(call, "function"), arguments(call)
        word = last_word(function)
        literal = string_value(given[-1] if word != "getattr" else given[:2][-1]) if given else None
        if (word == "hasattr" or (word == "getattr" and literal)) and len(given) > 1:
            return self._of_attribute_test(given[0], literal)
        if word in ("all", "any", "get"):
            return self._of_inspection(call)
        if word == "find_spec" and literal and "." in literal:
            return self.presence(Resolution((Reference(literal),), True))
        if word in ("bool", "callable") and len(given) == 1:
            return self._evaluate(given[0])
        may_ask = re.search(_MAY_ASK_ABOUT_VERSIONS, function.text or b"") or word == "contains"
        is_own = function.type == "identifier" and self._module.guards.tests_releases
        if (may_ask or is_own) and (answer := self._of_helper(function)) != EITHER:
            return answer
        if not may_ask:
            return EITHER
        version = version_in(self._module, call) if not self._is_library_call(function) else None
        return _split(version.library, _starting_with(version, word, literal)) if version else EITHER

    def _is_library_call(self, function: Node) -> bool:
        names = [reference.name() for reference in self._module.resolver.meaning(function).references]
        return any(name and "version" not in name.symbol for name in names)

    def _of_helper(self, function: Node) -> Truth:
        """A small function is true where it returns something true."""
        definitions = self._module.definitions(function)
        if len(definitions) != 1 or definitions[0][1].node.type != "function_definition":
            return EITHER
        owner, body = definitions[0][0], field(definitions[0][1].node, "body")
        is_nested = any(descendants(body, "function_definition", "yield"))
        if body.end_byte - body.start_byte > _LARGEST_HELPER or is_nested:
            return EITHER
        true, false = 0, 0 if exits(body) else EVERYWHERE
        for statement in descendants(body, "return_statement"):
            values = children(statement)
            truth = owner.conditions._evaluate(values[0]) if values else _ALWAYS.negated()
            reach = owner.guards.reach(statement)
            true, false = true | (reach & truth.true), false | (reach & truth.false)
        return Truth(true, false) if true and false else EITHER


def _starting_with(version: VersionOf, method: str, prefix: str | None) -> Releases | None:
    if method != "startswith" or prefix is None:
        return None
    return version.library.such_that(lambda release: release.startswith(prefix))
