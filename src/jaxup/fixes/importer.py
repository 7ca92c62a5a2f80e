"""How to write a dotted name at a place: through which import, and which one to add."""

from __future__ import annotations

import builtins
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from jaxup.catalog import release_sets
from jaxup.catalog.lookup import is_private, lookup, lookup_dotted, union
from jaxup.catalog.reach import Reach, releases_in
from jaxup.fixes.hazards import patch_on_path
from jaxup.fixes.plan import Addition, Declined
from jaxup.semantic.bindings import Binding, always_runs_before, block_of
from jaxup.semantic.import_graph import module_name
from jaxup.semantic.memo import memoized
from jaxup.semantic.model import SemanticModel
from jaxup.semantic.name_clashes import clash_with, is_starred_in
from jaxup.semantic.patches import is_patched
from jaxup.semantic.references import Reference
from jaxup.semantic.resolver import resolve_name
from jaxup.semantic.submodules import unloaded_submodule
from jaxup.semantic.uses import Use
from jaxup.source.syntax import contains


class Spelling(NamedTuple):
    text: str
    additions: tuple[Addition, ...] = ()


@cache
def unavailable(dotted: str, reach: Reach) -> Declined | None:
    """Why a name can't be written in code with this reach. Names outside the catalog always can."""
    name = lookup_dotted(dotted)
    if name is None:
        return None
    library, good = name.library, name.holds_on
    if name.rest and (member := library.entry(dotted)):
        good &= member.attribute & ~member.warns
    releases = releases_in(reach, library)
    bad = releases & ~good
    if not bad:
        return None
    floor = release_sets.floor_above(library, releases, bad)
    return Declined(f"`{dotted}` needs {library.name}>={floor}" if floor else "", floor)


def can_import(module: str, member: str | None, reach: Reach) -> bool:
    name = lookup(module, member)
    return name is None or not releases_in(reach, name.library) & ~name.holds_on


def spell(dotted: str, use: Use, target: Reach) -> Spelling | Declined:
    """The text for `dotted` in the place of a use, valid on every release that reaches it."""
    reach = use.reach & target
    if refusal := unavailable(dotted, reach):
        return refusal
    if dotted != use.name.symbol and (obstacle := patch_on_path(use.module, dotted)):
        return Declined(obstacle)
    return _Speller(dotted, use, reach, target).best()


class _Speller:
    def __init__(self, dotted: str, use: Use, reach: Reach, target: Reach) -> None:
        self._dotted = dotted
        self._package = dotted.partition(".")[0]
        self._use = use
        self._module = use.module
        self._reach = reach
        self._target = target
        self._root = use.root if use.form == "expression" else ""

    def best(self) -> Spelling | Declined:
        if self._dotted.startswith("builtins."):
            name = self._dotted.split(".")[1]
            if (
                hasattr(builtins, name)
                and self._bindings(name) == []
                and not self._module.symbols.imports_of("*")
            ):
                return Spelling(self._dotted.removeprefix("builtins."))
            return Declined(f"`{name}` means something else here")
        options = []
        # A file that has `jnp` wants it, and not `jax.numpy`, in the place of `jax.ops`.
        enters_numpy = self._dotted.startswith("jax.numpy.") and "jax.numpy." not in self._use.name.symbol
        for variable, reference in self._variables():
            spelling = self._through(variable, reference)
            if spelling and variable == self._root and not spelling.additions and not enters_numpy:
                return spelling
            options += [spelling] if spelling else []
        if options:
            return min(options, key=lambda option: (len(option.additions), len(option.text)))
        return self._with_new_import()

    def _bindings(self, variable: str) -> list[Binding]:
        return self._module.live_bindings(variable, self._use.ancestors)

    def _variables(self) -> Iterator[tuple[str, Reference]]:
        """The variables that stand for a prefix of the name here, the use's own first."""
        use, prefix = self._use, f"{self._dotted}."
        own = use.root_references[0] if len(use.root_references) == 1 else None
        if own and not own.starred and prefix.startswith(f"{own.dotted}."):
            yield self._root, own
        imported = _imported_names(self._module, self._package)
        candidates = {variable: None for variable, dotted in imported if prefix.startswith(f"{dotted}.")}
        for variable in {**candidates, **dict.fromkeys(self._module.implied)}:
            resolution = resolve_name(self._module, variable, use.ancestors)
            if resolution.certain and len(resolution.references) == 1 and variable != self._root:
                reference = resolution.references[0]
                if prefix.startswith(f"{reference.dotted}.") and self._is_bound(variable, reference):
                    yield variable, reference

    def _is_bound(self, variable: str, reference: Reference) -> bool:
        """Whether the variable surely has its value whenever the use runs."""
        use, bindings = self._use, self._bindings(variable)
        if self._reach & ~reference.reach or is_starred_in(self._module, variable, reference.dotted):
            return False
        if is_patched(self._module, module_name(self._module.path), variable):
            return False
        if not bindings:
            # Only code that already leans on a name that it doesn't import may lean on another.
            is_at_hand = variable in self._module.inherited or not self._module.is_doctest
            return is_at_hand and use.form == "expression" and not use.root_is_bound
        if any(not binding.imported and binding.value is None for binding in bindings):
            return False
        origins = {
            block_of(origin.node).start_byte for origin in self._origins() if block_of(origin.node).parent
        }
        return any(
            binding.imported
            and binding.effective <= use.place.start_byte
            and (always_runs_before(binding, use.place) or block_of(binding.node).start_byte in origins)
            and (use.when == "never" or self._module.when(binding.node) != "never")
            and self._shares_namespace(binding)
            for binding in bindings
        )

    def _shares_namespace(self, binding: Binding) -> bool:
        """Doctests share no imports. Of a notebook's other cells, only the old import's has surely run."""
        module = self._module
        is_notebook = module.path.endswith(".ipynb")
        if not module.is_doctest and not is_notebook:
            return True
        origins = [origin.span[0] for origin in self._origins()] if is_notebook else []
        return module.part_at(binding.span[0]) in map(module.part_at, [self._use.place.start_byte, *origins])

    def _origins(self) -> list[Binding]:
        """What binds the name that is being replaced."""
        if self._use.binding:
            return [self._use.binding]
        return self._bindings(self._root.partition(".")[0]) or [*self._module.symbols.imports_of("*")]

    def _through(self, variable: str, reference: Reference) -> Spelling | None:
        remainder = self._dotted[len(reference.dotted) :]
        name = reference.then(*remainder.split(".")[1:]).name()
        if name is None:
            return Spelling(variable + remainder)
        releases = releases_in(self._reach, name.library)
        if releases & ~name.holds_on or (is_private(reference.dotted) and not is_private(self._dotted)):
            return None
        needed = unloaded_submodule(self._module, name.steps, releases, self._use.place)
        if needed is None:
            return Spelling(variable + remainder)
        if variable == self._package:
            for anchor in self._bindings(variable):
                if anchor.imported and self._can_add(needed[0], anchor):
                    return Spelling(variable + remainder, (Addition(needed[0], None, None, anchor),))
        return None

    def _can_add(self, module: str, anchor: Binding) -> bool:
        return (
            not anchor.scope.is_class
            and self._shares_namespace(anchor)
            and can_import(module, None, self._module.reach(anchor.node) & self._target)
        )

    def _with_new_import(self) -> Spelling | Declined:
        package, origins = self._package, self._origins()
        anchor = next((origin for origin in origins if origin.imported or origin.value), None)
        module = self._module_to_import()
        if anchor is None or len([origin for origin in origins if origin.imported]) > 1:
            return Declined(f"it needs `import {module}`, and there is no single place for that")
        rivals = [*self._bindings(package), *self._module.symbols.bindings(package, anchor.scope)]
        if any(
            not rival.imported or Reference.bound_by(rival.imported) != Reference(package) for rival in rivals
        ):
            return Declined(f"`{package}` means something else here")
        symbols = self._module.symbols
        home = symbols.owner(package, anchor.scope)
        if home.is_module and (clash := clash_with(self._module, package)):
            return Declined(f"it needs `import {module}`, but {clash}")
        is_hidden = any(
            symbols.owner(package, rival.scope) != home and contains(home.node, rival.scope.node)
            for rival in self._bindings(package)
        )
        if is_hidden or not contains(home.node, self._use.place):
            return Declined(f"it needs `import {module}`, and there is no single place for that")
        if not anchor.scope.is_module:
            # A local import would hide the outer name from the lines above it.
            earlier = self._module.tree.identifiers(package, anchor.scope.node)
            is_read_above = any(node.start_byte < anchor.node.start_byte for node in earlier)
            if (is_read_above and not rivals) or any(rival.scope != anchor.scope for rival in rivals):
                return Declined(f"it needs `import {module}`, which would hide `{package}` here")
        if not self._can_add(module, anchor):
            return Declined(f"it needs `import {module}`, which can't stand beside the present import")
        return Spelling(self._dotted, (Addition(module, None, None, anchor),))

    def _module_to_import(self) -> str:
        name = lookup_dotted(self._dotted)
        if name is None:
            return self._dotted.rpartition(".")[0] or self._dotted
        releases = releases_in(self._reach, name.library)
        needing = [step.dotted for step in name.steps if union(step.unloaded.values()) & releases]
        return needing[-1] if needing else self._package


@memoized()
def _imported_names(module: SemanticModel, package: str) -> list[tuple[str, str]]:
    """Each variable that an import from the package binds, with what it stands for."""
    items = (binding.item for binding in module.symbols.imports if binding.item.package == package)
    return list(dict.fromkeys((item.name, Reference.bound_by(item).dotted) for item in items))
