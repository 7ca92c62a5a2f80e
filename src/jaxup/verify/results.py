"""What `verify` finds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from jaxup.catalog.versions import version_key
from jaxup.findings import Finding
from jaxup.runs.outcomes import CommandRun


class OutcomeChange(NamedTuple):
    """A test whose outcome is not what it was on the base."""

    run: CommandRun
    test: str
    reason: str = ""


class RevertedDefaults(NamedTuple):
    """Config defaults that a release changed, and what putting them back did."""

    options: Mapping[str, tuple[str, str]]
    """The old and the new default of each."""
    variables: Mapping[str, str]
    """The environment variables that put them back."""
    mended: Sequence[str]
    explains: bool


class Bisection(NamedTuple):
    first_failing: CommandRun | None
    last_passing: CommandRun | None
    tests: Sequence[str] = ()
    untried: Sequence[str] = ()
    """Releases between the two that could not be run."""
    findings: Sequence[Finding] = ()
    flips: Sequence[RevertedDefaults] = ()


class Verification:
    def __init__(self, command: Sequence[str], releases: Sequence[str], base: str | None, logs: Path) -> None:
        self.releases = releases
        """Those that were asked for, as against those that a bisection went on to try."""
        self.command = command
        self.base = base
        self.logs = logs
        self.runs: list[CommandRun] = []
        self.regressions: list[OutcomeChange] = []
        self.flaky: list[OutcomeChange] = []
        self.now_passing: list[OutcomeChange] = []
        self.bisection: Bisection | None = None
        self.notes: list[str] = []
        self.problems: list[str] = []
        """What could not be run, and why."""

    def ordered_runs(self) -> list[CommandRun]:
        return sorted(self.runs, key=lambda run: version_key(run.jax))

    @property
    def status(self) -> int:
        if self.problems:
            return 2
        return int(bool(self.regressions) if self.base else any(run.tests("failed") for run in self.runs))
