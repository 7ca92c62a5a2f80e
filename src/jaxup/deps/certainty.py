"""On which JAX releases a place surely runs, once the module or function around it does.

`check` asks where code may run. To call an import broken it must be sure to, in this environment.
"""

from __future__ import annotations

import itertools
import re
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from jaxup import catalog
from jaxup.catalog.facts import Releases
from jaxup.catalog.reach import EITHER, EVERYWHERE, Reach, releases_in
from jaxup.semantic.bindings import IMPORT_STATEMENTS, enters_function
from jaxup.semantic.control_flow import conditions_before
from jaxup.semantic.version_tests import OPERATORS
from jaxup.source.syntax import (
    ancestors,
    arguments,
    children,
    descendants,
    field,
    is_field,
    string_value,
    text,
    unwrapped,
)

if TYPE_CHECKING:
    from jaxup.deps.installed import Installed
    from jaxup.semantic.model import SemanticModel

_SWITCHED_OFF = re.compile(
    r"(?:\w+\.)?(?:TYPE_CHECKING|MYPY)|__name__ *== *.__main__.|(?:os\.)?(?:environ\.get|getenv)\([^,]*\)"
    r"|getattr\(.*, *False\)|hasattr\((?:typing|builtins),.*\)|\S+ in os\.environ"
)
_AVAILABLE = re.compile(
    r"(?i)(?:\w+\.)*_*(?:(?:is_)?(\w+?)_(?:is_)?(?:available|installed)|ha(?:s|ve)_(\w+))"
)
_PYTHON = re.compile(r"sys\.version_info(?:\[:\d\])? *([<>=!]=?) *\((\d+), *(\d+)[^()]*\)")
_LAZY_BLOCK = re.compile(rb"(?i)lazy|apipkg|defer")
_MOST_HOPS = 4


class _Sure(NamedTuple):
    true: Releases
    false: Releases

    def negated(self) -> _Sure:
        return _Sure(self.false, self.true)


_UNSURE = _Sure(0, 0)


class Certainty:
    def __init__(self, target: Reach, installed: Installed) -> None:
        self._target = target
        self._installed = installed
        self._jax = catalog.library("jax")
        self._all = self.releases(EVERYWHERE)

    def releases(self, reach: Reach) -> Releases:
        return releases_in(reach & self._target, self._jax)

    def runs(self, module: SemanticModel, node: Node, hops: int = 0, within: Node | None = None) -> Releases:
        """Given that `within` runs, or else the innermost function. A guard clause is taken to let by."""
        releases = self.releases(module.reach(node))
        for child, parent in itertools.pairwise(ancestors(node)):
            if not releases or child == within or enters_function(child, parent):
                break
            releases &= self._entered(module, child, parent, node, hops)
        return releases

    def _entered(self, module: SemanticModel, child: Node, parent: Node, node: Node, hops: int) -> Releases:
        kind = parent.type

        def sure(condition: Node) -> _Sure:
            return self.truth(module, condition, hops)

        if kind in ("if_statement", "elif_clause") and not is_field(child, parent, "condition"):
            if child.type == "block":
                return sure(field(parent, "condition")).true
            releases = self._all
            for condition in conditions_before(child, parent):
                releases &= sure(condition).false
            return releases
        if kind == "conditional_expression":
            _, condition, second = children(parent)
            return self._all if child == condition else sure(condition)[child == second]
        if kind == "boolean_operator" and not is_field(child, parent, "left"):
            return sure(field(parent, "left"))[text(field(parent, "operator")) == "or"]
        if kind == "try_statement" and child.type != "finally_clause":
            body = field(parent, "body")
            abandoned = self._abandoned(module, body, node, hops)
            if not child.type.startswith("except"):
                return self._all & ~abandoned
            # Where the libraries' names decide it, the guards have already narrowed the handler.
            return self._all if module.reach(child) != module.reach(parent) else abandoned
        if kind == "with_statement" and child.type == "block":
            return 0 if _LAZY_BLOCK.search(parent.named_children[0].text or b"") else self._all
        is_message = kind == "assert_statement" and child.start_byte >= children(parent)[0].end_byte
        return 0 if is_message or kind in ("case_clause", "generator_expression") else self._all

    def _abandoned(self, module: SemanticModel, body: Node, before: Node, hops: int) -> Releases:
        """Where a `try` gets to a `raise`, or to the import of something that isn't installed."""
        releases = 0
        for statement in descendants(body, "raise_statement", *IMPORT_STATEMENTS):
            if statement.end_byte > before.start_byte:
                break
            imported = [
                b.imported.module for b in module.symbols.import_statements.get(statement, ()) if b.imported
            ]
            is_raise = statement.type == "raise_statement"
            if is_raise or not all(map(self._has, imported)):
                releases |= self.runs(module, statement, hops, body)
        return releases

    def _has(self, module: str) -> bool:
        return (
            module.startswith(".")
            or module.partition(".")[0] in self._jax.packages
            or self._installed.has(module)
        )

    def _constant(self, value: object) -> _Sure:
        return _Sure(self._all, 0) if value else _Sure(0, self._all)

    def truth(self, module: SemanticModel, node: Node, hops: int = 0) -> _Sure:
        """Where a condition is surely true, and surely false, with no switch or variable set."""
        node = unwrapped(node)
        kind, source = node.type, text(node)
        if kind == "not_operator":
            return self.truth(module, field(node, "argument"), hops).negated()
        if kind == "boolean_operator":
            left, right = (self.truth(module, field(node, side), hops) for side in ("left", "right"))
            if text(field(node, "operator")) == "and":
                return _Sure(left.true & right.true, left.false | right.false)
            return _Sure(left.true | right.true, left.false & right.false)
        if (guard := module.truth(node)) != EITHER:
            true, false = map(self.releases, guard)
            return _Sure(true & ~false, false & ~true)
        if kind in ("true", "false", "none") or _SWITCHED_OFF.fullmatch(source):
            return self._constant(kind == "true")
        if python := _PYTHON.fullmatch(source):
            own = (*map(int, self._installed.python.split(".")), *([] if "[" in source else [99]))
            return self._constant(OPERATORS[python[1]](own, (int(python[2]), int(python[3]))))
        if kind == "comparison_operator" and source.endswith((" is None", " is not None")):
            operand = self.truth(module, children(node)[0], hops)
            return operand if source.endswith("not None") else operand.negated()
        if (
            kind in ("identifier", "attribute")
            and (known := self._of_variable(module, node, hops)) != _UNSURE
        ):
            return known
        return self._of_availability(node)

    def _of_variable(self, module: SemanticModel, node: Node, hops: int) -> _Sure:
        sure = _UNSURE
        for owner, binding in module.definitions(node) if hops < _MOST_HOPS else ():
            if binding.imported and binding.imported.member is None:
                value = self._constant(True)
            else:
                value = self.truth(owner, binding.value, hops + 1) if binding.value else _UNSURE
            # What a function assigns may or may not be there by now.
            if binding.scope.node is not None:
                return _UNSURE
            holds = self.runs(owner, binding.node, hops + 1)
            sure = _Sure(*((old & ~holds) | (new & holds) for old, new in zip(sure, value, strict=True)))
        return sure

    def _of_availability(self, node: Node) -> _Sure:
        """`find_spec("flax")`, `is_flax_available()` and `HAS_FLAX`."""
        name, given = (
            (text(field(node, "function")), arguments(node)) if node.type == "call" else (text(node), [])
        )
        if given and (module := string_value(given[0])) and re.search("find_spec|available|installed", name):
            return self._constant(self._has(module))
        if not given and (asked := _AVAILABLE.fullmatch(name)):
            package = (asked[1] or asked[2]).lower()
            # `HAS_GPU` and `is_tf_available` name no package, so a name that isn't installed says nothing.
            if self._has(package) or catalog.owner(package):
                return self._constant(self._has(package))
        return _UNSURE
