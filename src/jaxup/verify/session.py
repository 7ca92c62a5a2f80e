"""Decide which runs to make, and judge them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from jaxup import catalog
from jaxup.errors import JaxupError
from jaxup.project.layout import Layout
from jaxup.project.model import Project, ProjectFinder
from jaxup.project.target import targets_for
from jaxup.runs import compare
from jaxup.runs.copy_store import CopyStore
from jaxup.runs.dependencies import ExtraDependencies, check_names
from jaxup.runs.invocation import check_command
from jaxup.runs.outcomes import CommandRun
from jaxup.runs.process import terminations_interrupt
from jaxup.verify import releases
from jaxup.verify.report import where
from jaxup.verify.results import OutcomeChange, Verification
from jaxup.verify.runner import Runner, Suite


class VerifyOptions(NamedTuple):
    command: Sequence[str]
    jax: Sequence[str]
    target: Sequence[str]
    base: str | None
    downstream: Sequence[str]
    downstream_command: Sequence[str]
    bisect: bool
    additions: ExtraDependencies
    timeout: float | None


def verify(request: VerifyOptions) -> Verification:
    """Run the command for the project around the current folder."""
    projects = ProjectFinder(Layout())
    suites = _suites(request, projects)
    plan = _plan(request, projects.nearest_or_default(os.curdir))
    try:
        with terminations_interrupt(), CopyStore(suites[0].root, request.base) as store:
            runner = Runner(store, suites[0].root, request.additions, request.timeout)
            check_names(request.additions, [runner.dependencies(suite, "working").tested for suite in suites])
            session = _Session(runner, Verification(request.command, plan.ends, store.base, store.logs))
            for jax in plan.ends:
                for suite in suites:
                    session.try_release(jax, suite)
            if request.bisect:
                session.bisect(plan.span, suites)
    except OSError as error:
        raise JaxupError(f"{error.filename or 'verify'}: {error.strerror or error}") from None
    session.found.notes += [*plan.notes, *runner.notes, *store.notes]
    session.found.problems += plan.problems
    return session.found


def _suites(request: VerifyOptions, projects: ProjectFinder) -> list[Suite]:
    here = Path.cwd()
    suites = [Suite(None, Path(projects.nearest_or_default(str(here)).root), here, request.command)]
    for name in dict.fromkeys(map(os.path.normpath, request.downstream)):
        folder = Path(name).resolve()
        if not folder.is_dir():
            raise JaxupError(f"--downstream {name}: no such folder")
        if folder == suites[0].root:
            raise JaxupError(f"--downstream {name}: that is the project itself")
        project = projects.nearest(str(folder))
        is_own = project and not suites[0].root.is_relative_to(project.root)
        root = Path(project.root) if project and is_own else folder
        suites.append(Suite(name, root, folder, request.downstream_command or request.command))
    for suite in suites:
        check_command(suite.command)
    return suites


class _Plan(NamedTuple):
    ends: list[str]
    """The releases that are always run."""
    span: list[str]
    """Those that a bisection searches."""
    notes: Sequence[str] = ()
    problems: Sequence[str] = ()


def _plan(request: VerifyOptions, project: Project) -> _Plan:
    if asked := releases.asked_for(request.jax):
        if request.bisect and len(asked) == 1:
            oldest, *_, newest = releases.runnable()
            is_last = releases.asked_for([*asked, newest])[-1] == asked[0]
            asked = [oldest, *asked] if is_last else [*asked, newest]
        return _Plan(asked, releases.span(asked[0], asked[-1], releases.runnable()))
    target = targets_for(project, request.target)[0]
    span = releases.runnable(target)
    notes = [f"The releases are the ends of the target ({target.source})."]
    if request.bisect and len(span) == 1:
        span, notes = releases.span(releases.runnable()[0], span[0], releases.runnable()), []
    elif (floor := catalog.library("jax").names(target.releases)[0]) != span[0]:
        notes.append(
            f"The target starts at {floor}, but {span[0]} is its first release that can be installed."
        )
    problems = [f"{notice}, or name the releases with --jax" for notice in target.notices]
    return _Plan(list(dict.fromkeys([span[0], span[-1]])), span, notes, problems)


class _Session:
    def __init__(self, runner: Runner, found: Verification) -> None:
        self._runner = runner
        self.found = found
        self._working: dict[tuple[str, Path], CommandRun] = {}

    def try_release(self, jax: str, suite: Suite) -> None:
        before = self._runner.run(jax, "base", suite) if self.found.base else None
        self.found.runs += [before] if before else []
        after = self._run_working(jax, suite)
        # Tests that are all gone, skipped or unimportable are regressions, as long as the command ran.
        if before and not before.problem and (not after.problem or (before.executed and after.no_test_ran)):
            self._compare(before, after, suite)
            return
        failed = [run for run in (before, after) if run and run.problem]
        if len(failed) == 2 and failed[0].problem == failed[1].problem:
            self.found.problems.append(f"{where(after, sides=False)}: {after.problem}")
        else:
            self.found.problems += [f"{where(run)}: {run.problem}" for run in failed]

    def _run_working(self, jax: str, suite: Suite) -> CommandRun:
        if (jax, suite.root) not in self._working:
            self._working[jax, suite.root] = self._runner.run(jax, "working", suite)
            self.found.runs.append(self._working[jax, suite.root])
        return self._working[jax, suite.root]

    def _compare(self, before: CommandRun, after: CommandRun, suite: Suite) -> None:
        found, place = self.found, where(after, sides=False)
        if not (before.executed or after.executed):
            cause = after.outcomes[after.tests("failed")[0]].message
            found.problems.append(f"{place}: no test ran in either tree: {cause}")
            return
        if before.cut_short and (after.cut_short or compare.undecided(before, after)):
            found.problems.append(
                f"{place}: the base did not finish, so not all was compared: {before.cut_short}"
            )
        found.now_passing += [OutcomeChange(after, test) for test in compare.now_passing(before, after)]
        if worse := compare.regressions(before, after):
            # The whole command, since a test may fail only after some other one.
            again = self._runner.run(after.jax, "working", suite, "again")
            still = worse if again.problem else compare.regressions(before, again)
            for test, reason in worse.items():
                (found.regressions if test in still else found.flaky).append(
                    OutcomeChange(after, test, reason)
                )

    def bisect(self, span: Sequence[str], suites: Sequence[Suite]) -> None:
        from jaxup.verify import bisection

        ends = {
            suite.root: [self._run_working(jax, suite) for jax in (span[0], span[-1])] for suite in suites
        }
        usable = [suite for suite in suites if not any(run.problem for run in ends[suite.root])]
        if not usable:
            return
        suite = max(usable, key=lambda suite: bool(bisection.newly_failing(*ends[suite.root])))
        good, bad = ends[suite.root]
        found = bisection.bisect(span, good, bad, lambda jax: self._run_working(jax, suite))
        roots = list(dict.fromkeys([str(suites[0].root), str(suite.root)]))
        self.found.bisection = bisection.explained(found, self._runner, suite, roots)
