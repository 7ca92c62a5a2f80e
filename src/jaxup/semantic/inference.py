"""The class of a value, from annotations and from the flow of values within a file."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tree_sitter import Node

from jaxup.catalog import classes
from jaxup.catalog.classes import ARRAY, JITTED
from jaxup.semantic.annotations import annotated, instance_of
from jaxup.semantic.bindings import FUNCTIONS, Binding, Scope, scopes_around
from jaxup.semantic.calls import PARTIALS
from jaxup.semantic.inferred_types import FOREIGN, NO_VALUE, InferredType, from_elsewhere, merged
from jaxup.source.lexical import occurrences
from jaxup.source.syntax import (
    ancestors,
    arguments,
    children,
    contains,
    descendants,
    field,
    is_field,
    text,
    unwrapped,
)

if TYPE_CHECKING:
    from jaxup.semantic.module import SemanticModel

_LITERALS = frozenset({"string", "concatenated_string", "integer", "float", "true", "false", "dictionary"})
_ASSIGNS = re.compile(rb"[ \t]*(?::|=(?!=))")
_MAXIMUM_DEPTH = 60


class Inference:
    """Get one from `module.inference`."""

    def __init__(self, module: SemanticModel) -> None:
        self._module = module
        self._known: dict[tuple[int, int], InferredType | None] = {}
        self._depth = 0

    def of(self, node: Node) -> InferredType | None:
        if self._depth > _MAXIMUM_DEPTH:
            return None
        self._depth += 1
        try:
            return self._narrowed(node := unwrapped(node), self._of(node))
        finally:
            self._depth -= 1

    def surely(self, node: Node, *wanted: str) -> bool:
        found = self.of(node)
        return found is not None and found.certain and found.cls in wanted

    def _of(self, node: Node) -> InferredType | None:
        kind = node.type
        if kind in _LITERALS:
            return FOREIGN
        if kind == "none":
            return NO_VALUE
        if kind in ("identifier", "attribute"):
            return self._of_name(node)
        if kind == "call":
            return self._of_call(node)
        if kind == "subscript":
            found = self.of(field(node, "value"))
            is_slice = children(node)[-1].type == "slice"
            return found if is_slice and found and found.cls.startswith("[") else item_of(found)
        if kind in ("binary_operator", "augmented_assignment"):
            return self._of_arithmetic(field(node, "left"), field(node, "right"))
        if kind == "unary_operator":
            return self._of_arithmetic(field(node, "argument"))
        if kind == "conditional_expression":
            return merged(map(self.of, children(node)[::2]))
        if kind in ("list", "tuple", "list_comprehension"):
            items = children(node)[:1] if kind == "list_comprehension" else children(node)[:8]
            return _collection_of(merged(map(self.of, items)))
        return self.of(field(node, "value")) if kind == "named_expression" else None

    def _of_arithmetic(self, *operands: Node) -> InferredType | None:
        if operands[0].type == "string":
            return FOREIGN
        found = []
        for operand in operands:
            found.append(one := self.of(operand))
            if one and one.cls == ARRAY:
                return one
        return NO_VALUE if NO_VALUE in found else FOREIGN if all(one == FOREIGN for one in found) else None

    def _of_name(self, node: Node) -> InferredType | None:
        module = self._module
        if dotted := module.resolver.dotted(node):
            if dotted in classes.CONFIG_OBJECTS:
                return InferredType(classes.CONFIG)
            found = module.own_definitions(node)
            return merged(home.inference.of_binding(binding) for home, binding in found) if found else FOREIGN
        if node.type == "attribute":
            return self._member(self.of(field(node, "object")), text(field(node, "attribute")))
        bindings = module.resolver.bindings_of(node)
        return merged(map(self.of_binding, bindings)) if bindings else None

    def _member(self, owner: InferredType | None, name: str) -> InferredType | None:
        if owner is None:
            return InferredType(classes.INDEXER, certain=False) if name == "at" else None
        if owner in (FOREIGN, NO_VALUE):
            return owner
        if owner.own:
            home, scope = owner.own
            return home.inference.of_field(scope, name)
        if owner.cls == classes.NNX_MODULE and name in classes.LAYER_VARIABLES:
            return owner.then(classes.VARIABLE)
        return owner.then(classes.ATTRIBUTES.get(f"{owner.cls}.{name}"))

    def of_field(self, scope: Scope, name: str) -> InferredType | None:
        """What a class declares, or else assigns to `self.name`."""
        for binding in self._module.scopes.bindings(name, scope):
            if binding.annotation:
                return annotated(self._module, binding.annotation)
            is_property = any(text(each).endswith("property") for each in decorators(binding.node))
            return self._returned(binding) if is_property else None
        found = [self._once(each.byte_range, each) for each in self.field_assignments(scope, name)]
        return merged(found) if found else None

    def field_assignments(self, scope: Scope, name: str) -> Iterator[Node]:
        module, target = self._module, f"self.{name}".encode()
        for offset in occurrences(module.code, target, *module.scopes.extent(scope)):
            end = offset + len(target)
            if _ASSIGNS.match(module.code, end) and module.outline.regions.at(offset) == "code":
                assignment = module.outline.node_at(offset, end).parent
                if assignment is not None and assignment.type == "assignment":
                    yield assignment

    def of_binding(self, binding: Binding) -> InferredType | None:
        node = binding.node
        if binding.kind == "parameter":
            return self._of_parameter(binding)
        if binding.kind == "definition":
            outermost = decorators(node)[:1]
            return InferredType(JITTED) if outermost and is_jit(self._module, outermost[0]) else FOREIGN
        if binding.value is not None and not binding.annotation:
            return self._once(binding.span, binding.value)
        if node.type == "augmented_assignment" or binding.annotation:
            return self._once(binding.span, node)
        if node.type in ("assignment", "for_statement", "for_in_clause"):
            return item_of(self._once(binding.span, field(node, "right")))
        return None

    def _once(self, key: tuple[int, int], node: Node) -> InferredType | None:
        if key not in self._known:
            self._known[key] = NO_VALUE
            self._known[key] = self._of_assignment(node) if node.type == "assignment" else self.of(node)
        return self._known[key]

    def _of_assignment(self, assignment: Node) -> InferredType | None:
        """What is assigned outweighs what is declared."""
        value, declared = (assignment.child_by_field_name(name) for name in ("right", "type"))
        found = value and self.of(value)
        return annotated(self._module, declared) if declared and found in (None, NO_VALUE) else found

    def _of_parameter(self, binding: Binding) -> InferredType | None:
        if binding.annotation:
            is_starred = text(binding.node).startswith("*")
            return None if is_starred else annotated(self._module, binding.annotation)
        around = scopes_around(ancestors(binding.node))[0]
        if binding.name == "self" and around.is_class and around.node is not None:
            return instance_of(self._module, around.node)
        return None

    def _returned(self, function: Binding) -> InferredType | None:
        annotation = function.node.child_by_field_name("return_type")
        return annotation and annotated(self._module, annotation)

    def _of_call(self, call: Node) -> InferredType | None:
        module, function = self._module, unwrapped(field(call, "function"))
        dotted = module.resolver.dotted(function)
        if dotted and (found := self._of_library_call(dotted, arguments(call))):
            return found
        if function.type == "call":
            return InferredType(JITTED) if self._is_partial_jit(function) else None
        if own := module.own_definitions(function):
            return merged(home.inference.called(binding) for home, binding in own)
        if dotted:
            return None if dotted.startswith("builtins.") else from_elsewhere(dotted)
        if function.type != "attribute":
            return None
        owner, name = self.of(field(function, "object")), text(field(function, "attribute"))
        if owner is None or owner in (FOREIGN, NO_VALUE):
            return owner
        if owner.own and (methods := owner.own[0].scopes.bindings(name, owner.own[1])):
            return owner.own[0].inference.called(methods[-1])
        return owner.then(classes.METHOD_RESULTS.get(f"{owner.cls}.{name}"))

    def _is_partial_jit(self, call: Node) -> bool:
        return self._module.resolver.dotted(field(call, "function")) in PARTIALS and is_jit(
            self._module, call
        )

    def _of_library_call(self, dotted: str, given: list[Node]) -> InferredType | None:
        if given and dotted in classes.KEEPS_CLASS:
            return self.of(given[0])
        if given and dotted in classes.COLLECTORS:
            return _collection_of(item_of(self.of(given[0])))
        if given and dotted == "builtins.next":
            return item_of(self.of(given[0]))
        if given and dotted == "jax.device_put":
            # It takes a tree too, but of the members in question a tree has none.
            found = self.of(given[0])
            return found if found and found.cls.startswith("[") else InferredType(ARRAY, found is not None)
        cls = classes.result_of(dotted)
        return InferredType(cls) if cls else None

    def called(self, binding: Binding) -> InferredType | None:
        if binding.node.type == "class_definition":
            return instance_of(self._module, binding.node)
        return self._returned(binding) if binding.node.type == "function_definition" else None

    def _narrowed(self, node: Node, found: InferredType | None) -> InferredType | None:
        """Under a test of its class a value is what was tested for, and past one it may be anything."""
        if node.type not in ("identifier", "attribute"):
            return found
        asked = b"isinstance(%b," % (node.text or b"")
        nodes = ancestors(node)
        start = next((each for each in nodes if each.type in FUNCTIONS), nodes[-1]).start_byte
        end = max(each.end_byte for each in nodes if each == node or each.type == "conditional_expression")
        last_test = self._module.code.rfind(asked, start, end)
        if last_test < 0:
            return found
        for child, parent in itertools.pairwise(nodes):
            for test in _tests_passed(child, parent):
                is_asked = (test.text or b"").startswith(asked) and len(arguments(test)) == 2
                if is_asked and not self._is_rebound(node, test):
                    return annotated(self._module, arguments(test)[1])
        if self._module.code.endswith(b"assert ", 0, last_test):
            test = ancestors(self._module.outline.node_at(last_test))[1]
            is_passed = test.type == "call" and ancestors(test)[1].type == "assert_statement"
            if is_passed and contains(ancestors(test)[2], node) and not self._is_rebound(node, test):
                return annotated(self._module, arguments(test)[1])
        bindings = self._module.resolver.bindings_of(node)
        if bindings and all(binding.effective > last_test for binding in bindings):
            return found
        return found and found._replace(certain=not found.cls)

    def _is_rebound(self, node: Node, test: Node) -> bool:
        root = next(descendants(node, "identifier"))
        bindings = self._module.resolver.bindings_of(root)
        return any(test.end_byte < binding.effective <= node.start_byte for binding in bindings)


def _tests_passed(child: Node, parent: Node) -> Iterator[Node]:
    """The calls that must have been true for control to get from the parent to the child."""
    if parent.type in ("if_statement", "elif_clause") and is_field(child, parent, "consequence"):
        pending = [field(parent, "condition")]
    elif parent.type == "conditional_expression" and children(parent)[0] == child:
        pending = [children(parent)[1]]
    elif parent.type == "boolean_operator" and not contains(field(parent, "left"), child):
        pending = [field(parent, "left")] if text(field(parent, "operator")) == "and" else []
    else:
        return
    while pending:
        test = unwrapped(pending.pop())
        if test.type == "call":
            yield test
        elif test.type == "boolean_operator" and text(field(test, "operator")) == "and":
            pending += children(test)


def _collection_of(item: InferredType | None) -> InferredType | None:
    return item._replace(cls=f"[{item.cls}]") if item and item.cls and item != NO_VALUE else None


def item_of(collection: InferredType | None) -> InferredType | None:
    if collection is None or collection in (FOREIGN, NO_VALUE):
        return collection
    if collection.cls.startswith("["):
        return collection._replace(cls=collection.cls[1:-1])
    return collection.then(classes.ITEMS.get(collection.cls))


def decorators(definition: Node) -> list[Node]:
    """Their expressions, outermost first."""
    holder = definition.parent
    if holder is None or holder.type != "decorated_definition":
        return []
    return [children(child)[0] for child in holder.named_children if child.type == "decorator"]


def is_jit(module: SemanticModel, decorator: Node) -> bool:
    """`jit`, `jit(...)` or `partial(jit, ...)`."""
    if decorator.type == "call":
        function, given = field(decorator, "function"), arguments(decorator)
        decorator = given[0] if given and module.resolver.dotted(function) in PARTIALS else function
    return classes.result_of(module.resolver.dotted(decorator) or "") == JITTED
