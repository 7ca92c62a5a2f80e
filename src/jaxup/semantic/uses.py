"""A use: one place where the code names something in a library."""

from __future__ import annotations

from functools import cached_property
from typing import Literal

from tree_sitter import Node

from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import Name, Step, missing_in
from jaxup.catalog.reach import Reach, releases_in
from jaxup.findings import When
from jaxup.semantic.bindings import Binding
from jaxup.semantic.exception_handlers import catches, only_allows_for_absence
from jaxup.semantic.execution import annotation_around
from jaxup.semantic.model import SemanticModel
from jaxup.semantic.polyfills import is_assigned
from jaxup.semantic.references import Reference
from jaxup.source.syntax import ancestors, call_of, dotted_text

Form = Literal["import", "expression", "string"]


class Use:
    """An expression that has several meanings, on different releases, gives one use for each."""

    def __init__(
        self,
        module: SemanticModel,
        form: Form,
        reference: Reference,
        name: Name,
        spans: list[tuple[int, int]],
        node: Node,
        place: Node,
        *,
        certain: bool = True,
        binding: Binding | None = None,
        root_references: tuple[Reference, ...] = (),
    ) -> None:
        self.module = module
        self.form = form
        self.reference = reference
        self.name = name
        self.node = node
        """The whole chain of attributes, the import statement, or the string."""
        self.place = place
        """The node in the file's own tree: `node`, or the string annotation that it was parsed from."""
        self.certain = certain
        self.binding = binding
        """What an import binds."""
        self.root_references = root_references
        """All that the variable at the start of an expression may stand for."""
        self.span = spans[max(len(spans) - 1 - len(name.rest), 0)]
        """The text that stands for `name.symbol`, without the attributes after it."""
        self._spans = spans
        parts = len(name.steps) + len(name.rest)
        spelled_here = form != "expression" or reference.starred
        self.first_written = max(parts - len(spans) + (not spelled_here), 0) if form != "import" else 0
        """The steps before this one are spelled, and so judged, elsewhere: in an import or an alias."""

    @property
    def written(self) -> tuple[Step, ...]:
        return self.name.steps[self.first_written :]

    @property
    def missing(self) -> Releases:
        return missing_in(self.written)

    @property
    def root(self) -> str:
        """The variable that an expression starts from."""
        start, end = self._spans[0]
        return self.module.code[start:end].decode()

    @property
    def root_is_bound(self) -> bool:
        """False for a name that a page or a doctest only implies."""
        return self.module.is_importable or bool(self.module.symbols.reaching(self.root, self.ancestors))

    @cached_property
    def ancestors(self) -> list[Node]:
        return ancestors(self.place)

    @cached_property
    def call(self) -> Node | None:
        """The call of which the whole chain is the function."""
        return call_of(self.node) if self.form == "expression" else None

    @cached_property
    def in_annotation(self) -> bool:
        return self.form == "expression" and (
            self.place != self.node or annotation_around(self.ancestors) is not None
        )

    @cached_property
    def when(self) -> When:
        return "never" if self.place != self.node else self.module.when(self.place)

    @cached_property
    def reach(self) -> Reach:
        return self.reference.reach & self.module.reach(self.place)

    def reached_on(self, target: Reach) -> Releases:
        """The target's releases on which control gets here, with the import behind the name having worked."""
        bound = missing_in(self.name.steps[: self.first_written])
        return releases_in(self.reach & target, self.name.library) & ~bound

    @cached_property
    def is_caught(self) -> bool:
        """Whether the code expects the name to be missing, and carries on."""
        is_handled = catches(self.module, self.place, self._error, deliberate=self.call is None)
        return is_handled and not self.is_taken_for_absent_library

    @cached_property
    def is_taken_for_absent_library(self) -> bool:
        """Whether the name is gone, and a `try` then goes on as if its library weren't installed."""
        library = self.name.library
        if not self.missing & releases_in(self.reference.reach, library) & library.newest:
            return False
        return only_allows_for_absence(self.module, self.place, self._error, self.binding)

    @property
    def _error(self) -> str:
        """What is raised where the name is missing."""
        if self.form == "import":
            return (
                "ImportError" if self.reference.member and not self._lacks_module else "ModuleNotFoundError"
            )
        if self.form == "string" and self.name.steps[-1].access == "importable":
            return "ModuleNotFoundError"
        return "NameError" if self.reference.starred else "AttributeError"

    @property
    def is_patched(self) -> bool:
        """Whether the file supplies the name itself, as in `jax.tree_map = jax.tree.map`."""
        if self.form != "expression":
            return False
        written = dotted_text(self.node).rsplit(".", len(self.name.rest))[0]
        return is_assigned(self.module, written)

    @property
    def _lacks_module(self) -> bool:
        return bool(missing_in(self.name.steps[:-1]))
