"""The class of a value, from annotations and from the flow of values within a file."""

from __future__ import annotations

import itertools
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from jaxup.catalog import classes
from jaxup.catalog.classes import ARRAY, JITTED
from jaxup.semantic.annotations import annotated, instance_of
from jaxup.semantic.bindings import FUNCTIONS, Binding, Scope, scopes_around
from jaxup.semantic.calls import PARTIALS
from jaxup.semantic.fields import field_assignments
from jaxup.semantic.inferred_types import FOREIGN, NO_VALUE, InferredType, from_elsewhere, merged
from jaxup.semantic.memo import memoized
from jaxup.semantic.model import SemanticModel
from jaxup.source.syntax import (
    ancestors,
    arguments,
    children,
    contains,
    descendants,
    dotted_text,
    field,
    is_field,
    last_word,
    outer,
    text,
    unwrapped,
)

_LITERALS = frozenset({"string", "concatenated_string", "integer", "float", "true", "false", "dictionary"})
_MAXIMUM_DEPTH = 60


def infer(module: SemanticModel, node: Node) -> InferredType | None:
    """None, if nothing is known."""
    depth = _depth(module)
    if depth[0] > _MAXIMUM_DEPTH:
        return None
    depth[0] += 1
    try:
        node = unwrapped(node)
        return _narrowed(module, node, _infer(module, node))
    finally:
        depth[0] -= 1


@memoized()
def _depth(module: SemanticModel) -> list[int]:
    """How many inferences are under way: a long chain of assignments must not exhaust the stack."""
    return [0]


def is_instance(module: SemanticModel, node: Node, *wanted: str) -> bool:
    """Whether the value surely has one of these classes."""
    found = infer(module, node)
    return found is not None and found.certain and found.cls in wanted


def _infer(module: SemanticModel, node: Node) -> InferredType | None:
    kind = node.type
    if kind in _LITERALS:
        return FOREIGN
    if kind == "none":
        return NO_VALUE
    if kind in ("identifier", "attribute"):
        return _of_name(module, node)
    if kind == "call":
        return _of_call(module, node)
    if kind == "subscript":
        found = infer(module, field(node, "value"))
        is_slice = children(node)[-1].type == "slice"
        return found if is_slice and found and found.cls.startswith("[") else item_of(found)
    if kind in ("binary_operator", "augmented_assignment"):
        return _of_arithmetic(module, field(node, "left"), field(node, "right"))
    if kind == "unary_operator":
        return _of_arithmetic(module, field(node, "argument"))
    if kind == "conditional_expression":
        return merged(infer(module, each) for each in children(node)[::2])
    if kind in ("list", "tuple", "list_comprehension"):
        items = children(node)[:1] if kind == "list_comprehension" else children(node)[:8]
        return _collection_of(merged(infer(module, each) for each in items))
    return infer(module, field(node, "value")) if kind == "named_expression" else None


def _of_arithmetic(module: SemanticModel, *operands: Node) -> InferredType | None:
    if operands[0].type == "string":
        return FOREIGN
    found = []
    for operand in operands:
        found.append(one := infer(module, operand))
        if one and one.cls == ARRAY:
            return one
    return NO_VALUE if NO_VALUE in found else FOREIGN if all(one == FOREIGN for one in found) else None


def _of_name(module: SemanticModel, node: Node) -> InferredType | None:

    if dotted := module.qualified_name(node):
        if dotted in classes.CONFIG_OBJECTS:
            return InferredType(classes.CONFIG)
        found = module.own_definitions(node)
        return merged(infer_binding(home, binding) for home, binding in found) if found else FOREIGN
    if node.type == "attribute":
        return _member(module, infer(module, field(node, "object")), text(field(node, "attribute")))
    bindings = module.bindings_of(node)
    return merged(infer_binding(module, each) for each in bindings) if bindings else None


def _member(module: SemanticModel, owner: InferredType | None, name: str) -> InferredType | None:
    if owner is None:
        return InferredType(classes.INDEXER, certain=False) if name == "at" else None
    if owner in (FOREIGN, NO_VALUE):
        return owner
    if owner.own:
        home, scope = owner.own
        return _of_field(home, scope, name)
    if owner.cls == classes.NNX_MODULE and name in classes.LAYER_VARIABLES:
        return owner.then(classes.VARIABLE)
    return owner.then(classes.ATTRIBUTES.get(f"{owner.cls}.{name}"))


def _of_field(module: SemanticModel, scope: Scope, name: str) -> InferredType | None:
    """What a class declares, or else assigns to `self.name`."""
    for binding in module.symbols.bindings(name, scope):
        if binding.annotation:
            return annotated(module, binding.annotation)
        is_property = any(last_word(each).endswith("property") for each in decorators(binding.node))
        return _returned(module, binding) if is_property else None
    found = [_once(module, each) for each in field_assignments(module, scope, name)]
    return merged(found) if found else None


def infer_binding(module: SemanticModel, binding: Binding) -> InferredType | None:
    node = binding.node
    if binding.kind == "parameter":
        return _of_parameter(module, binding)
    if binding.kind == "definition":
        outermost = decorators(node)[:1]
        return InferredType(JITTED) if outermost and is_jit(module, outermost[0]) else FOREIGN
    if binding.value is not None and not binding.annotation:
        return _once(module, binding.value)
    if node.type == "augmented_assignment" or binding.annotation:
        return _once(module, node)
    if node.type in ("assignment", "for_statement", "for_in_clause"):
        return item_of(_once(module, field(node, "right")))
    return None


@memoized(NO_VALUE)
def _once(module: SemanticModel, node: Node) -> InferredType | None:
    return _of_assignment(module, node) if node.type == "assignment" else infer(module, node)


def _of_assignment(module: SemanticModel, assignment: Node) -> InferredType | None:
    """What is assigned outweighs what is declared."""
    value, declared = (assignment.child_by_field_name(name) for name in ("right", "type"))
    found = value and infer(module, value)
    return annotated(module, declared) if declared and found in (None, NO_VALUE) else found


def _of_parameter(module: SemanticModel, binding: Binding) -> InferredType | None:
    if binding.annotation:
        is_starred = text(binding.node).startswith("*")
        return None if is_starred else annotated(module, binding.annotation)
    around = scopes_around(ancestors(binding.node))[0]
    if binding.name == "self" and around.is_class:
        return instance_of(module, around.node)
    return None


def _returned(module: SemanticModel, function: Binding) -> InferredType | None:
    annotation = function.node.child_by_field_name("return_type")
    return annotation and annotated(module, annotation)


def _of_call(module: SemanticModel, call: Node) -> InferredType | None:
    function = unwrapped(field(call, "function"))
    dotted = module.qualified_name(function)
    if dotted and (found := _of_library_call(module, dotted, arguments(call))):
        return found
    if function.type == "call":
        return InferredType(JITTED) if _is_partial_jit(module, function) else None
    if own := module.own_definitions(function):
        return merged(_result_of(home, binding) for home, binding in own)
    if dotted:
        return None if dotted.startswith("builtins.") else from_elsewhere(dotted)
    if function.type != "attribute":
        return None
    owner, name = infer(module, field(function, "object")), text(field(function, "attribute"))
    if owner is None or owner in (FOREIGN, NO_VALUE):
        return owner
    if owner.own and (methods := owner.own[0].symbols.bindings(name, owner.own[1])):
        return _result_of(owner.own[0], methods[-1])
    return owner.then(classes.METHOD_RESULTS.get(f"{owner.cls}.{name}"))


def _is_partial_jit(module: SemanticModel, call: Node) -> bool:
    return module.qualified_name(field(call, "function")) in PARTIALS and is_jit(module, call)


def _of_library_call(module: SemanticModel, dotted: str, given: list[Node]) -> InferredType | None:
    if given and dotted in classes.KEEPS_CLASS:
        return infer(module, given[0])
    if given and dotted in classes.COLLECTORS:
        return _collection_of(item_of(infer(module, given[0])))
    if given and dotted == "builtins.next":
        return item_of(infer(module, given[0]))
    if given and dotted == "jax.device_put":
        # It takes a tree too, but of the members in question a tree has none.
        found = infer(module, given[0])
        return found if found and found.cls.startswith("[") else InferredType(ARRAY, found is not None)
    cls = classes.result_of(dotted)
    return InferredType(cls) if cls else None


def _result_of(module: SemanticModel, binding: Binding) -> InferredType | None:
    if binding.node.type == "class_definition":
        return instance_of(module, binding.node)
    return _returned(module, binding) if binding.node.type == "function_definition" else None


def _narrowed(module: SemanticModel, node: Node, found: InferredType | None) -> InferredType | None:
    """Under a test of its class a value is what was tested for, and past one it may be anything."""
    tests = _class_tests(module).get(dotted_text(node)) if node.type in ("identifier", "attribute") else None
    if not tests:
        return found
    nodes = ancestors(node)
    start = next((each for each in nodes if each.type in FUNCTIONS), nodes[-1]).start_byte
    end = max(each.end_byte for each in nodes if each == node or each.type == "conditional_expression")
    last = tests[max(bisect_left(tests, end, key=lambda test: test.start_byte) - 1, 0)]
    if not start <= last.start_byte < end:
        return found
    passed = [test for pair in itertools.pairwise(nodes) for test in _tests_passed(*pair) if test in tests]
    statement = outer(last)[1]
    if statement.type == "assert_statement" and statement.parent in nodes and not contains(last, node):
        passed.append(last)
    for test in passed:
        if not _is_rebound(module, node, test):
            return annotated(module, arguments(test)[1])
    bindings = module.bindings_of(node)
    if bindings and all(binding.effective > last.start_byte for binding in bindings):
        return found
    return found and found._replace(certain=not found.cls)


@memoized()
def _class_tests(module: SemanticModel) -> dict[str, list[Node]]:
    """The calls of `isinstance`, by the variable or attribute that they test."""
    tests = defaultdict(list)
    for call in module.tree.function_calls("isinstance"):
        if len(given := arguments(call)) == 2 and (subject := dotted_text(given[0])):
            tests[subject].append(call)
    return tests


def _is_rebound(module: SemanticModel, node: Node, test: Node) -> bool:
    bindings = module.bindings_of(next(descendants(node, "identifier")))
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
    return [unwrapped(children(child)[0]) for child in holder.named_children if child.type == "decorator"]


def is_jit(module: SemanticModel, decorator: Node) -> bool:
    """`jit`, `jit(...)` or `partial(jit, ...)`."""
    if decorator.type == "call":
        function, given = field(decorator, "function"), arguments(decorator)
        decorator = given[0] if given and module.qualified_name(function) in PARTIALS else function
    return classes.result_of(module.qualified_name(decorator) or "") == JITTED
