"""Following an import as Python would run it, on every JAX release at once."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from jaxup.catalog.facts import Releases
from jaxup.catalog.reach import EVERYWHERE
from jaxup.deps.faults import Fault
from jaxup.deps.names import Definition
from jaxup.deps.sources import Sources
from jaxup.deps.steps import Step, Steps, Unit
from jaxup.errors import JaxupError
from jaxup.semantic.bindings import enters_function
from jaxup.semantic.exception_handlers import catches
from jaxup.semantic.model import SemanticModel
from jaxup.source.lexical import line_start
from jaxup.source.syntax import ancestors, text

_MOST_NESTED_CALLS = 5
_MOST_NESTED_UNITS = 150


class Failure(NamedTuple):
    """The first fault that an import meets on some releases."""

    fault: Fault
    releases: Releases
    via: tuple[str, ...]
    """The modules on the way. The last holds the fault."""


class Importer:
    def __init__(self, sources: Sources, counts: Callable[[str, Fault], bool] = lambda *_: True) -> None:
        """`counts` says, given a package's name, whether a fault in it is to be heeded."""
        self.sources = sources
        self._steps = Steps(sources)
        self._counts = counts
        self._certainty = sources.reader.judge.certainty
        self._all = self._certainty.releases(EVERYWHERE)
        self._runs = cache(self._where_it_runs)
        self._done: dict[Unit, Sequence[Failure]] = {}
        self._running: dict[Unit, bool] = {}
        """For each, whether something that it led to came back to it."""

    def failures(self, modules: Iterable[str]) -> list[Failure]:
        """Of importing these one after another. No release is in two of them."""
        alive, failures = self._all, []
        for name in (each for module in modules for each in self._steps.loaded_by(module)):
            for failure in self._run(name, 0) if alive else ():
                if releases := failure.releases & alive:
                    failures.append(failure._replace(releases=releases))
                    alive &= ~releases
        return failures

    def _run(self, unit: Unit, calls: int) -> Sequence[Failure]:
        if calls > _MOST_NESTED_CALLS or len(self._running) > _MOST_NESTED_UNITS:
            return ()
        if unit in self._done:
            return self._done[unit]
        name = unit if isinstance(unit, str) else unit.module
        self._running[unit] = False
        done_before = len(self._done)
        alive, failures = self._all, []
        for step in self._steps.of(unit):
            if not alive:
                break
            if self._is_idle_import(unit, step):
                continue
            for failure in self._outcome(name, step.target, calls):
                if failure.releases & alive and (
                    releases := failure.releases & alive & self._raises(unit, step, failure)
                ):
                    via = failure.via if failure.via[0] == name else (name, *failure.via)
                    failures.append(Failure(failure.fault, releases, via))
                    alive &= ~releases
        if self._running.pop(unit) and failures:
            # Those in a cycle with this one took it for sound.
            for inner in list(itertools.islice(self._done, done_before, None)):
                if isinstance(inner, str):
                    del self._done[inner]
        self._done[unit] = failures
        return failures

    def _outcome(self, name: str, target: Unit | Fault, calls: int) -> Sequence[Failure]:
        if isinstance(target, Fault):
            counts = target.error and self._counts(self.sources.owners[name].name, target)
            return [Failure(target, target.releases, (name,))] if counts else ()
        # Whoever imports a module has run it and its parents by then.
        if isinstance(target, str) and f"{name}.".startswith(f"{target}."):
            return ()
        if target in self._running:
            self._running[target] |= isinstance(target, str)
            return ()
        return self._run(target, 0 if isinstance(target, str) else calls + 1)

    def _is_idle_import(self, unit: Unit, step: Step) -> bool:
        """Other steps are parsed once they lead to a failure, but an import in a block may lead far."""
        if not isinstance(step.target, str) or step.target in self._done or step.target in self._running:
            return False
        module = self._module(unit)
        if module.code[line_start(module.code, step.offset)] not in b" \t":
            return False
        is_in_a_function = isinstance(unit, str) and module.outline.in_definition(step.offset)
        return is_in_a_function or not self._runs(unit, step.offset)

    def _module(self, unit: Unit) -> SemanticModel:
        module = self.sources.module(unit if isinstance(unit, str) else unit.module)
        assert module is not None
        return module

    def _raises(self, unit: Unit, step: Step, failure: Failure) -> Releases:
        """Where the step surely runs, with nothing around it to catch the failure."""
        module = self._module(unit)
        releases = self._runs(unit, step.offset, isinstance(step.target, Fault))
        with suppress(JaxupError):
            if releases:
                node = module.tree.node_at(step.offset)
                is_hidden = isinstance(step.target, Definition) and _is_local(module, node)
                if not (is_hidden or catches(module, node, failure.fault.error, deliberate=True)):
                    return releases
        return 0

    def _where_it_runs(self, unit: Unit, offset: int, may_be_a_string: bool = False) -> Releases:
        module = self._module(unit)
        # A file that isn't Python has been reported, if it holds anything of interest.
        with suppress(JaxupError, RecursionError):
            if not may_be_a_string and module.tree.region_at(offset) != "code":
                return 0
            node = module.tree.node_at(offset)
            functions = (
                parent.start_byte
                for child, parent in itertools.pairwise(ancestors(node))
                if enters_function(child, parent)
            )
            if next(functions, None) == (None if isinstance(unit, str) else unit.start):
                return self._certainty.runs(module, node)
        return 0


def _is_local(module: SemanticModel, callee: Node) -> bool:
    """Whether a parameter or a variable hides the function that the text seems to call."""
    name = text(callee)
    bindings = (
        module.symbols.reaching(name, ancestors(callee)) if name not in ("self", "cls", "class") else []
    )
    return any(binding.scope.node is not None and not binding.imported for binding in bindings)
