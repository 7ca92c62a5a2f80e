"""Which submodules a file's imports have loaded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from tree_sitter import Node

from jaxup import catalog
from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import Step, union
from jaxup.semantic.bindings import Binding, always_runs_before
from jaxup.semantic.execution import when

if TYPE_CHECKING:
    from jaxup.semantic.module import SemanticModel


@cache
def loaded_by(imported: str, submodule: str) -> Releases:
    """The releases of the submodule's library on which importing something loads it."""
    library, owner = catalog.owner(imported.partition(".")[0]), catalog.owner(submodule.partition(".")[0])
    if library is None or owner is None:
        return 0
    if f"{imported}.".startswith(f"{submodule}."):
        return owner.all
    parts = imported.split(".")
    modules = (".".join(parts[:length]) for length in range(1, len(parts) + 1))
    return union(library.loads(module).get(submodule, 0) for module in modules) if library is owner else 0


class Loading:
    def __init__(self, module: SemanticModel) -> None:
        self._module = module

    def unloaded(
        self, steps: Sequence[Step], releases: Releases, place: Node | None
    ) -> tuple[str, Releases] | None:
        """The deepest submodule on the way that nothing imports, and the releases on which that matters.

        With a `place`, only imports that surely run before it count. Without, any in the file does.
        """
        deepest, failing = None, 0
        for step in steps:
            for submodule, needed in step.unloaded.items():
                left = needed & releases
                if left and (left := left & ~union(self._loading(submodule, left, place))):
                    deepest, failing = submodule, failing | left
        return None if deepest is None else (deepest, failing)

    def _loading(self, submodule: str, releases: Releases, place: Node | None) -> Iterator[Releases]:
        for statement in self._module.statements:
            for index, item in enumerate(statement.imports):
                loads = loaded_by(item.dotted, submodule) & releases
                bindings = self._module.scopes.import_bindings(statement) if loads else None
                if bindings and (place is None or self._has_run(bindings[index], place)):
                    yield loads
        if place is None:
            for reference in self._module.implied.values():
                yield loaded_by(reference.dotted, submodule)

    def _has_run(self, binding: Binding, place: Node) -> bool:
        if when(self._module, binding.node) == "never":
            return when(self._module, place) == "never"
        return always_runs_before(binding, place)
