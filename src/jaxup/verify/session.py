"""Make the runs of `verify`, and judge them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from jaxup.errors import JaxupError
from jaxup.project.layout import Layout
from jaxup.project.model import ProjectFinder
from jaxup.runs import compare
from jaxup.runs.copy_store import CopyStore
from jaxup.runs.dependencies import check_names
from jaxup.runs.outcomes import CommandRun
from jaxup.runs.process import terminations_interrupt
from jaxup.runs.recording import ChangedLines, Recording, changed_lines
from jaxup.runs.sides import Runner, SideRun, announce
from jaxup.verify import releases
from jaxup.verify.explanation import Explainer
from jaxup.verify.options import VerifyOptions
from jaxup.verify.plan import RunPlan, Setting, plan_runs, release_of
from jaxup.verify.results import OutcomeChange, Verification
from jaxup.verify.suites import SideBuilder, Suite, suites_for
from jaxup.verify.verdict import base_is_incomplete, regressions


def verify(request: VerifyOptions) -> Verification:
    """Run the command for the project around the current folder."""
    projects = ProjectFinder(Layout())
    suites = suites_for(request, projects)
    try:
        with terminations_interrupt(), CopyStore(suites[0].root, request.base) as store:
            plan = plan_runs(request, projects.nearest_or_default(os.curdir), store)
            builder = SideBuilder(store, suites[0].root, request)
            check_names(
                request.additions, [builder.dependencies(suite, "working").tested for suite in suites]
            )
            session = _VerifySession(request, plan, store, builder)
            for suite in suites:
                session.try_suite(suite)
            found = session.finish(suites[0].root)
    except OSError as error:
        raise JaxupError(f"{error.filename or 'verify'}: {error.strerror or error}") from None
    found.notes[:0] = [*plan.notes, *builder.notes, *store.notes]
    found.problems += plan.problems
    return found


class _VerifySession:
    def __init__(self, request: VerifyOptions, plan: RunPlan, store: CopyStore, builder: SideBuilder) -> None:
        self._request, self._plan, self._store, self._builder = request, plan, store, builder
        self._runner = Runner(
            store.logs,
            timeout=request.timeout,
            compare_results=request.compare_results,
            rtol=request.rtol,
            record_lines=store.base is not None,
        )
        self._found = Verification(request.command, store.base, store.logs)
        self._explainer = Explainer(self._runner, self._found, search=request.bisect)
        self._recordings: list[Recording] = []
        self._failed_to_run: list[CommandRun] = []

    def try_suite(self, suite: Suite) -> None:
        found, old_tree = self._found, "base" if self._found.base else "working"
        self._failed_to_run.clear()
        reference = self._plan.reference and self._run(suite, old_tree, self._plan.reference)
        pairs = [
            (self._run(suite, "base", target) if found.base else None, self._run(suite, "working", target))
            for target in self._plan.targets
        ]
        earlier = [reference or None, *(base if found.base else working for base, working in pairs)]
        olds = [run for run in earlier if run and not run.result.problem]
        is_stopped = self._request.compare_results and bool(olds) and olds[0].result.timed_out
        judged = []
        for base, working in pairs:
            if working is None or not (working := self._judgeable(working, olds, is_stopped)):
                continue
            found.judged.append(working.result)
            judged.append(working)
            if found.base and olds:
                self._compare(base if any(base is old for old in olds) else None, olds, working, is_stopped)
            if working.side.tree is self._builder.dependencies(suite, "working").projects[0].tree:
                self._recordings.append(working.recording)
        self._report_problems(olds, judged)
        if self._request.bisect and not found.base:
            olds += self._find_a_start(suite, olds, judged)
        if self._request.compare_results and found.base and olds and not compare.works(olds[0].result):
            olds[:0] = self._stand_in_for(olds[0], suite, judged)
        self._explainer.explain(olds, judged)

    def finish(self, root: Path) -> Verification:
        found = self._found
        # The second run that looks for flaky tests shows only in `flaky`.
        found.runs += [run.result for run in self._runner.runs if run.result.purpose not in ("", "again")]
        if found.base and self._recordings:
            found.edits = self._changed_lines(root)
        return found

    def _run(self, suite: Suite, tree: str, setting: Setting, purpose: str = "") -> SideRun | None:
        run = None
        try:
            run = self._runner.run(self._builder.side(suite, tree, setting), purpose)
            result = run.result
        except JaxupError as error:
            result = CommandRun(release_of(setting), tree, suite.downstream, problem=str(error))
            announce(f"{result.where()}: {result.summary}")
        if not purpose:
            self._found.runs.append(result)
            self._failed_to_run += [result] if result.problem else []
        return run

    def _judgeable(self, run: SideRun, olds: Sequence[SideRun], is_stopped: bool) -> SideRun | None:
        result = run.result
        if result.problem:
            # Tests that are all gone, skipped or unimportable have failed, if they ran before.
            is_failure = bool(self._found.base or result.tests("failed"))
            if not (result.no_test_ran and is_failure and any(old.result.tests("passed") for old in olds)):
                return None
            self._failed_to_run.remove(result)
            result = result._replace(problem=None)
        return run._replace(result=compare.as_far_as_it_got(result) if is_stopped else result)

    def _compare(
        self, base: SideRun | None, olds: Sequence[SideRun], working: SideRun, is_stopped: bool
    ) -> None:
        found, after = self._found, working.result
        same, others = (base or olds[0]).result, [old.result for old in olds]
        if not is_stopped and base_is_incomplete(same, after):
            found.problems.append(
                f"{after.where(sides=False)}: the base did not finish, so not all was compared: "
                f"{same.cut_short}"
            )
        found.now_passing += [OutcomeChange(after, test) for test in compare.now_passing(same, after)]
        still = worse = regressions(same, others, after, is_stopped)
        if worse and not self._explainer.is_known(olds[0], working, worse):
            # The whole command, since a test may fail only after some other one.
            again = self._runner.run(working.side, "again", outcomes_only=True).result
            still = worse if again.problem else regressions(same, others, again, is_stopped)
        for test, reason in worse.items():
            (found.regressions if test in still else found.flaky).append(OutcomeChange(after, test, reason))

    def _report_problems(self, olds: Sequence[SideRun], judged: Sequence[SideRun]) -> None:
        """A run that was only for comparison is not missed, if everything passes without it."""
        found = self._found
        all_pass = len(judged) == len(self._plan.targets) and not any(
            run.result.tests("failed") for run in judged
        )
        needs_all = self._request.compare_results or self._request.from_python
        by_problem: dict[tuple[str, str | None], list[CommandRun]] = {}
        for run in self._failed_to_run:
            by_problem.setdefault((run.jax, run.problem), []).append(run)
        for (_, problem), runs in by_problem.items():
            text = f"{runs[0].where(sides=len(runs) == 1)}: {problem}"
            is_the_oldest = runs[0] is self._first_run(runs[0].downstream)
            # If it ran something, though not what it should have, the other runs are in doubt too.
            is_wrong = runs[0].log is not None and not runs[0].no_test_ran
            if all_pass and olds and not (needs_all and is_the_oldest) and not is_wrong:
                found.notes.append(f"Could not run {text}.")
            else:
                found.problems.append(text)
        everything = [run.result for run in (*olds, *judged)]
        if found.base and olds and judged and not any(map(compare.works, everything)):
            last = judged[-1].result
            subject = "nothing passed" if any(run.executed for run in everything) else "no test ran"
            cause = next((last.outcomes[test].message for test in last.tests("failed")), "")
            found.problems.append(f"{last.where(sides=False)}: {subject} in either tree: {cause}")

    def _first_run(self, downstream: str | None) -> CommandRun:
        return next(run for run in self._found.runs if run.downstream == downstream)

    def _find_a_start(
        self, suite: Suite, olds: Sequence[SideRun], judged: Sequence[SideRun]
    ) -> list[SideRun]:
        """The code may be too new for the oldest release, and work in between."""
        last = judged[-1].result if judged else None
        if not (last and olds and last.tests("failed")) or any(
            compare.newly_failing(old.result, last) for old in olds
        ):
            return []
        between = releases.between(olds[0].result.jax, last.jax)
        for release in dict.fromkeys(between[len(between) * part // 4] for part in (2, 1, 3) if between):
            run = self._run(suite, "working", release, "in search of a release that works")
            if run and not run.result.problem and compare.newly_failing(run.result, last):
                return [run]
        return []

    def _stand_in_for(self, base: SideRun, suite: Suite, judged: Sequence[SideRun]) -> list[SideRun]:
        """The code may be older than the oldest release that can be installed, and run there once fixed."""
        release = base.result.jax
        if not judged or judged[-1].result.jax == release:
            return []
        run = next((each for each in judged if each.result.jax == release), None)
        if run is None and self._plan.reference:
            run = self._run(suite, "working", self._plan.reference, "since the base fails there")
        if run is None or not compare.works(run.result):
            return []
        self._found.notes.append(
            f"The base fails on JAX {release}, so the working tree's results there are used."
        )
        return [run]

    def _changed_lines(self, root: Path) -> ChangedLines:
        """A line counts as executed if it was on any release."""
        base, working = (
            {
                name: Path(source).read_bytes()
                for name, source in self._store.tree(root, tree).files.items()
                if name.endswith((".py", ".ipynb")) and os.path.isfile(source)
            }
            for tree in ("base", "working")
        )
        working = {name: content for name, content in working.items() if base.get(name) != content}
        each = [changed_lines(base, working, recording) for recording in self._recordings]
        executed = dict.fromkeys(place for lines in each for place in lines.executed)
        return ChangedLines([*executed], [place for place in each[0].not_executed if place not in executed])
