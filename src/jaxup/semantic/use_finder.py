"""Turning imports, identifiers and strings into uses."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from tree_sitter import Node

from jaxup.catalog.lookup import Name
from jaxup.semantic.aliases import is_library
from jaxup.semantic.bindings import IMPORT_STATEMENTS, Binding, is_read
from jaxup.semantic.execution import annotation_around
from jaxup.semantic.imports import Import, Statement
from jaxup.semantic.references import MODULE_IMPORTERS, Reference, Resolution
from jaxup.semantic.uses import Use
from jaxup.source.lexical import occurrences
from jaxup.source.syntax import (
    ancestors,
    arguments,
    call_taking,
    children,
    descendants,
    field,
    is_assigned_to,
    last_word,
    outer,
    parse_spans,
    string_span,
    string_value,
    text,
)

if TYPE_CHECKING:
    from jaxup.semantic.module import SemanticModel

_DOTTED = r"\w+(?:\.\w+)*"
_PATCH_FUNCTIONS = ("mock.patch", "mocker.patch", "monkeypatch.setattr", "monkeypatch.delattr")
_PATCH_MEMBER_FUNCTIONS = ("patch.object", "monkeypatch.setattr", "monkeypatch.delattr")
_MAY_BE_ABSENT = rb"create\s*=\s*True|raising\s*=\s*False"


class UseFinder:
    def __init__(self, module: SemanticModel) -> None:
        self._module = module
        self._assigned: dict[bytes, bool] = {}

    def is_assigned(self, dotted: bytes) -> bool:
        """Whether the file sets the attribute that is written so."""
        if dotted not in self._assigned:
            code, (owner, dot, member) = self._module.code, dotted.rpartition(b".")
            self._assigned[dotted] = bool(dot) and (
                any(
                    code.startswith((b" =", b"="), start + len(dotted))
                    and is_assigned_to(self._module.outline.node_at(start, start + len(dotted)))
                    for start in occurrences(code, dotted)
                )
                or (owner, member) in self._set_by_name
            )
        return self._assigned[dotted]

    @cached_property
    def _set_by_name(self) -> list[tuple[bytes, bytes]]:
        return re.findall(rb"""setattr\(([\w.]+), *["'](\w+)""", self._module.code)

    def everywhere(self) -> Iterator[Use]:
        return self.within(self._module.outline.whole())

    def within(self, code: Node) -> Iterator[Use]:
        for node in descendants(code, "identifier", "string", *IMPORT_STATEMENTS):
            if node.type == "identifier":
                yield from self.of_identifier(node)
            elif node.type == "string":
                yield from self.of_string(node)
            else:
                for binding in self._module.scopes.bindings_of_import(node):
                    yield from self.of_import(binding)

    def at(self, offset: int) -> Iterator[Use]:
        """The uses that start with the word at an offset."""
        node = self._module.outline.node_at(offset)
        if node.type == "identifier":
            yield from self.of_identifier(node)
        elif node.type == "string_content" and node.parent is not None:
            yield from self.of_string(node.parent)

    def of_import(self, binding: Binding) -> Iterator[Use]:
        item = binding.imported
        assert item is not None
        reference = Reference.imported_by(item)
        if name := self._name(reference):
            node = binding.node
            yield Use(self._module, "import", reference, name, [binding.span], node, node, binding=binding)

    def of_identifier(self, identifier: Node, place: Node | None = None) -> Iterator[Use]:
        if is_read(identifier):
            meaning = self._module.resolver.meaning(identifier, place)
            if meaning.references:
                yield from self._of_chain(identifier, meaning, place)

    def _name(self, reference: Reference) -> Name | None:
        name = reference.name()
        return None if name is None or self._module.is_part_of(name.library) else name

    def _of_chain(self, base: Node, meaning: Resolution, place: Node | None) -> Iterator[Use]:
        """Climbs from an expression through the attributes that are read from it."""
        node, spans, roots = base, [base.byte_range], meaning.references
        for longer, attribute in _attributes_after(base):
            owner, meaning = meaning, self._module.resolver.attribute(meaning, text(attribute))
            # tree-sitter reads `*a.b` as `(*a).b` in some places.
            start = base.start_byte if self._module.code[longer.start_byte] == ord("*") else longer.start_byte
            node = longer
            spans.append((start, attribute.end_byte))
            if owner.references and not is_library(owner.references[0].module):
                # In `compat.jnp.sum`, it is `compat.jnp` that stands for the library's module.
                spans, roots = spans[-1:], meaning.references
        for reference in meaning.references:
            if name := self._name(reference):
                use = Use(
                    self._module,
                    "expression",
                    reference,
                    name,
                    spans,
                    node,
                    place or node,
                    certain=meaning.certain and base.type == "identifier",
                    root_references=roots,
                )
                use.first_written = max(use.first_written, self._parts_imported(reference))
                yield use
        if place is None:
            yield from self._of_member_string(node, meaning)

    @cached_property
    def _submodule_imports(self) -> list[tuple[Statement, Import]]:
        return [
            (statement, item)
            for statement in self._module.statements
            for item in statement.imports
            if item.member is None and item.bound_module != item.module
        ]

    def _parts_imported(self, reference: Reference) -> int:
        """How much of `a.b.c` an `import a.b` has already spelled."""
        if reference.member or "." in reference.module or not reference.attributes:
            return 0
        dotted = f"{reference.dotted}."
        return max(
            (
                item.module.count(".") + 1
                for statement, item in self._submodule_imports
                if dotted.startswith(f"{item.module}.")
                and (bindings := self._module.scopes.import_bindings(statement))
                and not self._module.guards.catches(bindings[0].node, "ImportError", deliberate=True)
            ),
            default=0,
        )

    def _of_member_string(self, owner: Node, meaning: Resolution) -> Iterator[Use]:
        """`getattr(owner, "name")` and `patch.object(owner, "name")`."""
        taking = call_taking(owner)
        if taking is None or taking[1] != 0 or len(given := arguments(taking[0])) < 2:
            return
        call, member, span = taking[0], string_value(given[1]), string_span(given[1])
        function = text(field(call, "function"))
        if member is None or span is None or not member.isidentifier():
            return
        if (function == "getattr" and len(given) == 2) or (
            function.endswith(_PATCH_MEMBER_FUNCTIONS) and not re.search(_MAY_BE_ABSENT, call.text or b"")
        ):
            for reference in meaning.then(member).references:
                if name := self._name(reference):
                    string = given[1]
                    yield Use(
                        self._module,
                        "string",
                        reference,
                        name,
                        [span],
                        string,
                        string,
                        certain=meaning.certain,
                    )
        if function == "getattr" and (result := self._module.resolver.meaning(call)).references:
            yield from self._of_chain(call, result, None)

    def of_string(self, string: Node) -> Iterator[Use]:
        span = string_span(string)
        if span is None or span[0] == span[1]:
            return
        if self.is_annotation(string):
            expression = parse_spans(self._module.code, [span])
            if not expression.has_error:
                for identifier in descendants(expression, "identifier"):
                    yield from self.of_identifier(identifier, string)
        elif (taking := call_taking(string)) and taking[1] == 0:
            yield from self._of_dotted_string(string, span, taking[0])

    def _of_dotted_string(self, string: Node, span: tuple[int, int], call: Node) -> Iterator[Use]:
        value = string_value(string) or ""
        package, *attributes = value.split(".")
        if not re.fullmatch(_DOTTED, value) or Reference(package).name() is None:
            return
        function = field(call, "function")
        dotted = self._module.resolver.dotted(function) or text(function)
        if dotted == "importlib.import_module":
            reference = Reference(value)
        elif dotted.endswith(_PATCH_FUNCTIONS) and not re.search(_MAY_BE_ABSENT, call.text or b""):
            reference = Reference(package, None, tuple(attributes))
        else:
            reference = None
        if reference and (name := self._name(reference)):
            yield Use(self._module, "string", reference, name, [span] * (len(attributes) + 1), string, string)
        if dotted in MODULE_IMPORTERS:
            yield from self._of_chain(call, Resolution((Reference(value),), True), None)

    def is_annotation(self, string: Node) -> bool:
        nodes = ancestors(string)
        end = annotation_around(nodes)
        if end is None:
            taking = call_taking(string)
            return bool(taking and taking[1] == 0 and last_word(field(taking[0], "function")) == "cast")
        for child, parent in itertools.pairwise(nodes):
            if parent.type in ("subscript", "generic_type"):
                generic = last_word(parent.named_children[0])
                first = children(child if child.type == "type_parameter" else parent)[
                    parent.type == "subscript"
                ]
                if generic == "Literal" or (generic == "Annotated" and string.start_byte >= first.end_byte):
                    return False
        return True


def _attributes_after(base: Node) -> Iterator[tuple[Node, Node]]:
    """Each longer chain that reads an attribute, with that attribute. One that is assigned to isn't read."""
    parent = base.parent
    if parent is not None and parent.type == "dotted_name":
        for attribute in children(parent)[1:]:
            yield parent, attribute
        return
    node = base
    while node.parent is not None:
        node, parent = outer(node)
        if parent.type in ("list_splat", "splat_type", "type") and parent.parent is not None:
            node, parent = parent, parent.parent
            if parent.type == "type" and parent.parent is not None:
                node, parent = parent, parent.parent
        if parent.type not in ("attribute", "member_type") or parent.named_children[0] != node:
            return
        if is_assigned_to(parent):
            return
        node = parent
        yield node, node.named_children[-1]
