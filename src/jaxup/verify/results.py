"""What `verify` finds."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from jaxup.catalog.versions import version_key
from jaxup.causes import Cause
from jaxup.causes.defaults import RevertedDefaults
from jaxup.findings import Finding
from jaxup.runs.outcomes import CommandRun
from jaxup.runs.recording import ChangedLines, Comparison


class OutcomeChange(NamedTuple):
    """A test whose outcome is not what it was on the base."""

    run: CommandRun
    test: str
    reason: str = ""


class Bisection(NamedTuple):
    """The first release of JAX at which a cause shows."""

    first_failing: str | None
    last_passing: str | None
    tests: Sequence[str] = ()
    untried: Sequence[str] = ()
    """Releases between the two that gave no evidence."""
    findings: Sequence[Finding] = ()
    defaults: Sequence[RevertedDefaults] = ()


class ComparedResults(NamedTuple):
    before: CommandRun
    after: CommandRun
    found: Comparison


class Verification:
    def __init__(self, command: Sequence[str], base: str | None, logs: Path) -> None:
        self.command = command
        self.base = base
        self.logs = logs
        self.runs: list[CommandRun] = []
        self.judged: list[CommandRun] = []
        """The working tree's runs on the target."""
        self.causes: list[Cause] = []
        self.settings: dict[str, object] = {}
        self.results: list[ComparedResults] = []
        self.edits: ChangedLines | None = None
        self.regressions: list[OutcomeChange] = []
        self.flaky: list[OutcomeChange] = []
        self.now_passing: list[OutcomeChange] = []
        self.bisection: Bisection | None = None
        self.notes: list[str] = []
        self.problems: list[str] = []
        """What could not be run, and why."""

    def ordered_runs(self) -> list[CommandRun]:
        return sorted(self.runs, key=lambda run: (bool(run.purpose), version_key(run.jax)))

    @property
    def failures(self) -> int:
        """With a base, only the regressions."""
        return len(self.regressions) if self.base else sum(len(run.tests("failed")) for run in self.judged)

    @property
    def differences(self) -> list[Cause]:
        return [cause for cause in self.causes if cause.kind != "error"]

    @property
    def status(self) -> int:
        return 2 if self.problems else int(bool(self.failures or self.differences))
