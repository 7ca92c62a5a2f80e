"""Whether a mapped function leans on `is_leaf`, and what the source shows of the tree's leaves."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from jaxup import catalog
from jaxup.catalog import classes
from jaxup.catalog.changes.behaviours.programs import TREE_MAPS
from jaxup.fixes.plan import Declined
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.calls import read_call
from jaxup.semantic.shapes import value_of
from jaxup.source.syntax import (
    arguments,
    call_taking,
    children,
    descendants,
    field,
    is_assigned_to,
    is_field,
    one_line,
    outer,
    text,
    unwrapped,
)

if TYPE_CHECKING:
    from jaxup.semantic.module import SemanticModel
    from jaxup.semantic.uses import Use

_BUILTIN_CLASSES = {
    **dict.fromkeys(("tuple", "expression_list"), "tuple"),
    **dict.fromkeys(("list", "list_comprehension"), "list"),
    **dict.fromkeys(("dictionary", "dictionary_comprehension"), "dict"),
    "string": "str",
    "integer": "int",
    "float": "float",
    "true": "bool",
    "false": "bool",
}
_CONTAINERS = frozenset({"tuple", "list", "dict"})
_ABSTRACT = {"Sequence": ("tuple", "list", "str"), "Mapping": ("dict",), "Number": ("int", "float", "bool")}
_TESTS = frozenset({"isinstance", "type", "hasattr", "getattr", "callable"})
_MAXIMUM_DEPTH = 8


class _Function(NamedTuple):
    module: SemanticModel
    parameters: list[str]
    declared: list[str]
    """The annotation of each parameter."""
    body: Node

    @property
    def result(self) -> Node | None:
        """What it returns, if it does so in one place."""
        if self.body.type != "block":
            return unwrapped(self.body)
        returns = [children(each) for each in descendants(self.body, "return_statement")]
        return unwrapped(returns[0][0]) if len(returns) == 1 and returns[0] else None


def _function(module: SemanticModel, node: Node) -> _Function | None:
    node = unwrapped(node)
    if node.type != "lambda":
        definitions = module.definitions(node)
        if len(definitions) != 1:
            return None
        module, binding = definitions[0]
        node = unwrapped(binding.value) if binding.value else binding.node
    written = node.child_by_field_name("parameters")
    if node.type not in ("lambda", "function_definition") or written is None:
        return None
    names = [re.split(r"[ :=]", text(each))[0] for each in children(written)]
    return _Function(
        module, names, [text(each).partition(":")[2] for each in children(written)], field(node, "body")
    )


def _tested_types(module: SemanticModel, predicate: Node, depth: int = 0) -> list[str]:
    """The types, as written, of which the predicate is true."""
    function = _function(module, predicate) if depth < _MAXIMUM_DEPTH else None
    if function is None or not function.parameters or function.result is None:
        return []
    return list(_types_in(function.module, function.result, function.parameters[-1], depth))


def _types_in(module: SemanticModel, test: Node, variable: str, depth: int) -> Iterator[str]:
    test = unwrapped(test)
    if test.type == "boolean_operator":
        for operand in children(test):
            yield from _types_in(module, operand, variable, depth)
    elif test.type == "comparison_operator":
        if exact := re.fullmatch(rf"type\({re.escape(variable)}\) (?:is|==) ([\w.]+)", text(test)):
            yield exact[1]
    elif test.type == "call" and [text(each) for each in arguments(test)[:1]] == [variable]:
        function, given = field(test, "function"), arguments(test)
        if text(function) == "isinstance" and len(given) == 2:
            yield from re.findall(r"[\w.]+", text(given[1]))
        else:
            yield from _tested_types(module, function, depth + 1)


def _is_tested(read: Node) -> bool:
    """Whether this read of the leaf asks what it is, or hands it to a function that may."""
    taking = call_taking(read)
    if taking and text(field(taking[0], "function")) in _TESTS:
        return True
    node, parent = outer(taking[0] if taking else read)
    while parent.type in ("not_operator", "boolean_operator"):
        node, parent = outer(parent)
    is_condition = is_field(node, parent, "condition") or (
        parent.type == "conditional_expression" and children(parent)[1] == node
    )
    return is_condition or parent.type in ("match_statement", "assert_statement")


def _assumption(function: _Function, leaf: str, types: set[str]) -> tuple[Node, bool] | None:
    """Where the function treats the leaf as one of the types, and whether an array would fail there."""
    reads = [
        each
        for each in descendants(function.body, "identifier")
        if text(each) == leaf and not is_field(each, outer(each)[1], "attribute")
    ]
    if any(map(_is_tested, reads)) or any(descendants(function.body, "try_statement")):
        return None
    jax = catalog.library("jax")
    for read in reads:
        parent = outer(read)[1]
        if is_assigned_to(read):
            return None
        if parent.type == "attribute":
            member = jax.entry(f"{classes.ARRAY}.{text(field(parent, 'attribute'))}")
            if member is None or text(field(parent, "attribute")) == "split":
                return parent, True
        elif types & _CONTAINERS:
            is_unpacked = parent.type == "assignment" and "," in text(field(parent, "left"))
            if is_unpacked or parent.type == "list_splat" or is_field(read, parent, "value"):
                return parent, False
    return None


class _Leaves:
    """Sorts what a tree is built from into leaves of the tested types, others, and what is not known."""

    def __init__(self, module: SemanticModel, types: set[str]) -> None:
        self._module, self._types = module, types
        self.others: list[Node] = []
        self.is_complete = True

    def add(self, node: Node, depth: int = 0) -> None:
        module, node = self._module, value_of(self._module, node)
        builtin = _BUILTIN_CLASSES.get(node.type)
        if node.type == "none" or builtin in self._types or self._is_made_of_them(node):
            return
        if builtin in _CONTAINERS and depth < _MAXIMUM_DEPTH:
            for item in children(node)[: 1 if node.type.endswith("comprehension") else None]:
                self.add(field(item, "value") if item.type == "pair" else item, depth + 1)
        elif node.type == "call" and text(field(node, "function")) == "dict" and depth < _MAXIMUM_DEPTH:
            for item in arguments(node):
                self.add(field(item, "value") if item.type == "keyword_argument" else item, depth + 1)
        elif builtin or (
            module.inference.surely(node, classes.ARRAY) and self._types.isdisjoint({"Array", "ndarray"})
        ):
            self.others.append(node)
        elif (result := self._mapped_result(node)) is not None:
            made = _Leaves(module, self._types)
            made.add(result, depth + 1)
            self.is_complete &= made.is_complete and not made.others
        else:
            self.is_complete = False

    def _is_made_of_them(self, node: Node) -> bool:
        module, types = self._module, self._types
        if node.type == "call" and types & set(
            re.findall(r"\w+", text(field(node, "function")).partition("(")[0])
        ):
            return True
        if types & {"Variable", "VariableState"}:
            return module.inference.surely(node, classes.VARIABLE, classes.STATE, classes.NNX_MODULE)
        function = field(node, "function") if node.type == "call" else node
        for _, binding in module.definitions(function):
            declared = binding.annotation or binding.node.child_by_field_name("return_type")
            words = set(re.findall(r"\w+", text(declared))) if declared else set()
            if words & types and not words & {"Union", "Any"} and "|" not in text(declared or node):
                return True
        return False

    def _mapped_result(self, node: Node) -> Node | None:
        is_map = node.type == "call" and self._module.resolver.dotted(field(node, "function")) in TREE_MAPS
        function = _function(self._module, arguments(node)[0]) if is_map and arguments(node) else None
        return function.result if function and function.module is self._module else None


def problem_of_map(use: Use, node: Node) -> Diagnostic | None:
    module = use.module
    call = read_call(module, node)
    predicate = call.keyword("is_leaf")
    if predicate is None or [each.kind for each in call.arguments[:2]] != ["positional"] * 2:
        return None
    function, place = _function(module, call.arguments[0].value), use.name.symbol.endswith("with_path")
    if function is None or len(function.parameters) <= place:
        return None
    written = _tested_types(module, predicate.value)
    types = {each.rpartition(".")[2] for each in written}
    types.update(*(_ABSTRACT.get(each, ()) for each in list(types)))
    leaf = function.parameters[place]
    assumption = _assumption(function, leaf, types) if types else None
    if assumption is None:
        return None
    # An author who declares the leaf's type says that the tree holds nothing else.
    is_declared = not types.isdisjoint(re.findall(r"\w+", function.declared[place]))
    leaves = _Leaves(module, types)
    leaves.add(call.arguments[1].value)
    is_expected = any(module.guards.catches(node, error) for error in ("AttributeError", "TypeError"))
    if is_expected or not (leaves.others or (assumption[1] and not leaves.is_complete and not is_declared)):
        return None
    wanted = written[0] if len(written) == 1 else f"({', '.join(written)})"
    gets = f"`{_brief(leaves.others[0])}`" if leaves.others else "any other leaf that the tree has"
    message = (
        f"`is_leaf` only stops descent and doesn't filter: `{_brief(assumption[0])}` assumes a `{wanted}`, "
        f"but the function also gets {gets}"
    )
    advice = (
        f"write `... if isinstance({leaf}, {wanted}) else {leaf}`, "
        f"or use `jaxup.tree.map(..., where={wanted})` (see docs/tree.md in jaxup)"
    )
    return Diagnostic(
        "is-leaf-filter",
        "warning" if leaves.others else "note",
        predicate.label.byte_range,
        use.name.library,
        use.name.symbol,
        message,
        0,
        use.when,
        Declined(advice),
    )


def _brief(node: Node) -> str:
    written = one_line(node)
    return written if len(written) <= 40 else f"{written[:37]}..."
