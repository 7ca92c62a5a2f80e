"""Run the command once: on one release, in one tree, for one project."""

from __future__ import annotations

import itertools
import re
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from jaxup.errors import JaxupError
from jaxup.report.console import printable, write
from jaxup.report.progress import Progress
from jaxup.runs import invocation, outcomes
from jaxup.runs.copy_store import CopyStore
from jaxup.runs.dependencies import Dependencies, ExtraDependencies
from jaxup.runs.environments import ReleaseEnvironment
from jaxup.runs.outcomes import CommandRun, Side
from jaxup.runs.process import run_logged
from jaxup.runs.project_environment import environment_for
from jaxup.verify.report import counts, where


class Suite(NamedTuple):
    """The tests of the main project, or of one downstream."""

    downstream: str | None
    root: Path
    folder: Path
    """Where the command starts."""
    command: Sequence[str]


class Runner:
    def __init__(
        self, store: CopyStore, main: Path, additions: ExtraDependencies, timeout: float | None
    ) -> None:
        self._store, self._main, self._additions, self._timeout = store, main, additions, timeout
        self._dependencies: dict[tuple[Path, Side], Dependencies] = {}
        self._numbers = itertools.count(1)
        self._overridden: dict[str, dict[str, None]] = {}

    @property
    def notes(self) -> list[str]:
        return [f"Overrode {pin} to run JAX {', '.join(jaxes)}." for pin, jaxes in self._overridden.items()]

    def dependencies(self, suite: Suite, side: Side) -> Dependencies:
        if (suite.root, side) not in self._dependencies:
            self._dependencies[suite.root, side] = Dependencies(
                self._store, side, self._main, suite.root, self._additions
            )
        return self._dependencies[suite.root, side]

    def run(
        self, jax: str, side: Side, suite: Suite, purpose: str = "", options: Mapping[str, str] = {}
    ) -> CommandRun:
        """`options` are further environment variables, and `purpose` says why a run is repeated."""
        run = CommandRun(jax, side, suite.downstream)
        label = where(run) + (purpose and f", {purpose}")
        try:
            with Progress(f"{label}: preparing", ticking=True) as progress:
                dependencies = self.dependencies(suite, side)
                run = self._execute(
                    run, suite, dependencies, self._environment(jax, dependencies), label, options, progress
                )
        except JaxupError as error:
            run = run._replace(problem=str(error))
        _announce(f"{label}: {counts(run)}" + (f" in {run.seconds:.1f} s" if run.log else ""))
        return run

    def _environment(self, jax: str, dependencies: Dependencies) -> ReleaseEnvironment:
        found, strategy = environment_for(jax, dependencies, lambda: _announce_build(jax))
        pins = [
            f"the requirement `jax{pin.specifier}`"
            for pin in dependencies.jax_pins
            if not pin.specifier.contains(jax)
        ]
        for pin in pins + (
            ["other packages' limits on JAX, or the NumPy and SciPy of its time,"]
            if strategy == "overriding"
            else []
        ):
            self._overridden.setdefault(pin, {})[jax] = None
        return found

    def _execute(
        self,
        run: CommandRun,
        suite: Suite,
        dependencies: Dependencies,
        found: ReleaseEnvironment,
        label: str,
        options: Mapping[str, str],
        progress: Progress,
    ) -> CommandRun:
        sites = [project.site_folder(found.python) for project in dependencies.projects]
        tree = dependencies.tested.tree
        trees = list(dict.fromkeys([*(project.tree for project in dependencies.projects), tree]))
        for each in trees:
            each.restore()
        folder = tree.place_of(suite.folder)
        folder.mkdir(parents=True, exist_ok=True)
        name = re.sub(r"[^\w.]+", "-", f"{next(self._numbers):02}-{label}")[:100]
        log, events = (self._store.logs / f"{name}.{suffix}" for suffix in ("log", "jsonl"))
        events.touch()
        variables = invocation.variables(found.python, sites, trees, folder)
        variables |= {"JAXUP_VERIFY_EVENTS": str(events), **options}
        command = invocation.resolved(suite.command, trees, folder, variables["PATH"])
        started = time.monotonic()

        def tick() -> None:
            progress.advance(description=f"{label}: {outcomes.progress(events)} tests done")

        try:
            status = run_logged(command, folder, variables, log, self._timeout, tick)
        except OSError as error:
            raise JaxupError(f"cannot run {suite.command[0]}: {error.strerror}") from None
        seconds = time.monotonic() - started
        run = run._replace(python=found.python_version, packages=found.packages, seconds=seconds, log=log)
        return outcomes.with_outcomes(run, events, status, tree.path)


def _announce(text: str) -> None:
    write(printable(text) + "\n", sys.stderr)


def _announce_build(jax: str) -> None:
    _announce(f"JAX {jax}: installing an environment, which later runs reuse")
