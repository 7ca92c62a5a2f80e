"""One namespace of Python code, and the parts of the analysis that answer questions about it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from tree_sitter import Node

from jaxup import catalog
from jaxup.semantic.aliases import Imported
from jaxup.semantic.bindings import Binding
from jaxup.semantic.conditions import Conditions
from jaxup.semantic.guards import Guards
from jaxup.semantic.imports import Import, scan_imports
from jaxup.semantic.outline import Outline
from jaxup.semantic.references import Reference, Resolver
from jaxup.semantic.scopes import Scopes
from jaxup.semantic.submodules import Loading
from jaxup.semantic.use_finder import UseFinder

if TYPE_CHECKING:
    from jaxup.catalog import Library
    from jaxup.semantic.inference import Inference
    from jaxup.semantic.project import Project
    from jaxup.source.document import Document

_MAXIMUM_REEXPORTS = 5


class SemanticModel:
    """Nothing is parsed until a question needs it."""

    def __init__(
        self, path: str, document: Document, project: Project, host: SemanticModel | None = None
    ) -> None:
        """`host` is the module in whose docstrings a doctest stands."""
        self.path = path
        """Absolute."""
        self.code = code = document.code
        self.project = project
        self.is_stub = path.endswith(".pyi")
        self.is_importable = document.is_module
        self.separate_parts = document.parts if host else ()
        """Where each doctest starts. They share no imports, whereas a notebook's cells do."""
        self._parts = document.parts
        self._host = host
        self.statements = scan_imports(code)
        self._fragments = None if document.is_module else document.parsable_code

    @cached_property
    def imported(self) -> Imported:
        return Imported(self)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.code, self._fragments)

    @cached_property
    def scopes(self) -> Scopes:
        return Scopes(self.outline, self.statements)

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self)

    @cached_property
    def conditions(self) -> Conditions:
        return Conditions(self)

    @cached_property
    def guards(self) -> Guards:
        return Guards(self)

    @cached_property
    def finder(self) -> UseFinder:
        return UseFinder(self)

    @cached_property
    def inference(self) -> Inference:
        from jaxup.semantic.inference import Inference

        return Inference(self)

    @cached_property
    def loading(self) -> Loading:
        return Loading(self)

    @cached_property
    def inherited(self) -> Mapping[str, Reference]:
        """What a doctest's module imports."""
        statements = self._host.statements if self._host else ()
        return {item.name: Reference.bound_by(item) for statement in statements for item in statement.imports}

    @cached_property
    def implied(self) -> Mapping[str, Reference]:
        """The libraries' names that a doctest, a page or a notebook may use without importing them."""
        if self.is_importable:
            return {}
        usual = {name: Reference(name) for library in catalog.libraries() for name in library.packages}
        implied = {**usual, "jnp": Reference("jax.numpy"), **self.inherited}
        return {name: meant for name, meant in implied.items() if name != "*" and meant.name()}

    @cached_property
    def _imports_by_package(self) -> dict[str, list[Import]]:
        by_package: dict[str, list[Import]] = {}
        for statement in self.statements:
            for item in statement.imports:
                by_package.setdefault(item.module.partition(".")[0], []).append(item)
        return by_package

    def imports_from(self, package: str) -> Sequence[Import]:
        """What the text, in any scope, imports from a top-level package."""
        return self._imports_by_package.get(package, ())

    def release(self) -> None:
        """Frees the syntax trees at once: the parts refer back to the module, which would delay that."""
        for part in (
            "outline",
            "scopes",
            "resolver",
            "conditions",
            "guards",
            "finder",
            "inference",
            "loading",
        ):
            vars(self).pop(part, None)

    def starts_part(self, offset: int) -> bool:
        """Whether a cell, a fence or a doctest starts on the line at an offset, or just after it."""
        return offset in self._parts or offset + 1 in self._parts

    @cached_property
    def postpones_annotations(self) -> bool:
        return any(
            item.dotted == "__future__.annotations" and self.scopes.import_bindings(statement)
            for statement in self.statements
            for item in statement.imports
        )

    @cached_property
    def _own_packages(self) -> frozenset[str]:
        return self.project.layout.own_packages(os.path.dirname(self.path))

    def is_part_of(self, library: Library) -> bool:
        """A library's own source is no user of its releases."""
        return not self._own_packages.isdisjoint(library.packages)

    def definitions(self, node: Node) -> list[tuple[SemanticModel, Binding]]:
        """The bindings behind a variable, or behind `module.variable`, followed into the project's files."""
        if node.type == "identifier":
            return self._followed(self.resolver.bindings_of(node), 0)
        if node.type == "attribute" and self.imported.project_modules:
            for reference in self.resolver.meaning(node).references:
                return self._elsewhere(reference, 0)
        return []

    def own_definitions(self, node: Node) -> list[tuple[SemanticModel, Binding]]:
        """Those that the project's code makes, as against imports from elsewhere."""
        return [(home, binding) for home, binding in self.definitions(node) if not binding.imported]

    def _followed(self, bindings: list[Binding], hops: int) -> list[tuple[SemanticModel, Binding]]:
        item = bindings[0].imported if len(bindings) == 1 and hops < _MAXIMUM_REEXPORTS else None
        found = self._elsewhere(Reference.bound_by(item), hops + 1) if item else []
        return found or [(self, binding) for binding in bindings]

    def _elsewhere(self, reference: Reference, hops: int) -> list[tuple[SemanticModel, Binding]]:
        found = self.project.global_behind(self.path, reference)
        other = found and not found.rest and self.project.module(found.path)
        return other._followed(other.scopes.final(found.name), hops) if found and other else []
