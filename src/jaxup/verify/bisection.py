"""Find the first release on which the tests fail, and what changed there."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Iterator, Sequence

from jaxup import catalog
from jaxup.engine.run import Options, Run
from jaxup.findings import Finding
from jaxup.runs.compare import has_failed, outcome_of
from jaxup.runs.outcomes import WHOLE_COMMAND, CommandRun
from jaxup.verify.results import Bisection, RevertedDefaults
from jaxup.verify.runner import Runner, Suite


def bisect(
    releases: Sequence[str], good: CommandRun, bad: CommandRun, run_on: Callable[[str], CommandRun]
) -> Bisection:
    """`good` and `bad` ran on the first and last of `releases`. Failures on the first are disregarded."""
    oldest = good
    if not newly_failing(oldest, bad):
        # The code may be too new for the first release, and work in between.
        probes = [releases[len(releases) * part // 4] for part in (2, 1, 3)] if bad.tests("failed") else []
        for start in map(run_on, probes):
            if newly_failing(start, bad):
                return bisect(releases[releases.index(start.jax) :], start, bad, run_on)
        always = oldest.tests("failed")
        return Bisection(oldest, None, always) if always else Bisection(None, bad)
    untried = []
    between = list(releases[1:-1])
    while between:
        middle = len(between) // 2
        run = run_on(between[middle])
        if run.problem:
            untried.append(between.pop(middle))
        elif newly_failing(oldest, run):
            bad, between = run, between[:middle]
        else:
            good, between = run, between[middle + 1 :]
    gap = releases[releases.index(good.jax) : releases.index(bad.jax)]
    return Bisection(
        bad, good, newly_failing(oldest, bad), [release for release in gap if release in untried]
    )


def newly_failing(oldest: CommandRun, run: CommandRun) -> list[str]:
    passed = oldest.tests("passed")
    if WHOLE_COMMAND in run.tests("failed") and passed and not oldest.tests("failed"):
        return [WHOLE_COMMAND]
    return [test for test in passed if has_failed(test, run)]


def explained(found: Bisection, runner: Runner, suite: Suite, roots: Sequence[str]) -> Bisection:
    """`found` with the catalog's changes at that release."""
    if not (found.first_failing and found.last_passing):
        return found
    old, new = found.last_passing.jax, found.first_failing.jax
    if not {old, new} <= set(catalog.library("jax").releases):
        return found
    return found._replace(
        findings=_findings(roots, old, new), flips=list(_flips(found, old, new, runner, suite))
    )


def _findings(roots: Sequence[str], old: str, new: str) -> list[Finding]:
    paths = [os.path.relpath(root) for root in roots]
    across = Run(paths, Options([f"jax>={old},<={new}"])).perform("check").findings
    # A changed result makes no release fail, so it shows as a note that the old release alone doesn't get.
    earlier = set(Run(paths, Options([f"jax=={old}"], select=["behaviour"])).perform("check").findings)
    return [
        each
        for each in across
        if each.library == "jax"
        and old not in each.fails_on
        and (new in each.fails_on or (each.rule == "behaviour" and each not in earlier))
    ]


def _flips(found: Bisection, old: str, new: str, runner: Runner, suite: Suite) -> Iterator[RevertedDefaults]:
    def put_back(options: dict[str, tuple[str, str]]) -> RevertedDefaults:
        variables = {name.upper(): str(ast.literal_eval(was)) for name, (was, _) in options.items()}
        run = runner.run(new, "working", suite, f"with the old {' and '.join(options)}", variables)
        outcomes = {test: outcome_of(test, run) for test in found.tests}
        mended = [test for test, outcome in outcomes.items() if outcome and outcome.state == "passed"]
        if found.tests == [WHOLE_COMMAND] and run.executed and not run.tests("failed"):
            mended = [WHOLE_COMMAND]
        return RevertedDefaults(options, variables, mended, len(mended) == len(found.tests))

    flipped = flipped_defaults(old, new)
    singly = [put_back({name: defaults}) for name, defaults in flipped.items()]
    yield from singly
    if len(flipped) > 1 and not any(flip.explains for flip in singly):
        yield put_back(flipped)


def flipped_defaults(old: str, new: str) -> dict[str, tuple[str, str]]:
    """The options whose default differs, where an environment variable can give the old one."""
    library = catalog.library("jax")
    releases = [library.matching(f"=={release}") for release in (old, new)]
    flipped = {}
    for name, option in library.options().items():
        was, now = (next((v for v, held in option.default.items() if held & at), None) for at in releases)
        if was is not None and now is not None and was != now and _is_settable(was):
            flipped[name] = was, now
    return flipped


def _is_settable(default: str) -> bool:
    try:
        return isinstance(ast.literal_eval(default), bool | int | float | str)
    except (ValueError, SyntaxError):
        return False
