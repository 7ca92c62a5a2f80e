"""Whatever passed on the base, on any release, has to pass in the working tree."""

from __future__ import annotations

from collections.abc import Sequence

from jaxup.catalog.versions import version_key
from jaxup.runs import compare
from jaxup.runs.outcomes import CommandRun


def regressions(
    same: CommandRun, bases: Sequence[CommandRun], after: CommandRun, is_stopped: bool
) -> dict[str, str]:
    """Each test with the reason. `same` is the base's run on the release of `after`.

    With `is_stopped` the runs were meant to end at the time limit, so what they didn't reach doesn't count.
    """
    if is_stopped:
        same, after = compare.as_far_as_it_got(same), compare.as_far_as_it_got(after)
    found = compare.regressions(same, after)
    if is_stopped and after.timed_out:
        found = {test: reason for test, reason in found.items() if compare.outcome_of(test, after)}
    for base in bases:
        lost = compare.newly_failing(base, after)
        # A test may well be skipped on an older release, for want of a feature.
        if version_key(base.jax) < version_key(after.jax):
            lost += [test for test in base.tests("passed") if _is_skipped(test, after)]
        for test in lost:
            outcome = compare.outcome_of(test, after)
            assert outcome
            now = "now skipped: " if outcome.state == "skipped" else ""
            found.setdefault(test, f"passed on the base with JAX {base.jax}; {now}{outcome.message}")
    return found


def base_is_incomplete(base: CommandRun, after: CommandRun) -> bool:
    return bool(base.cut_short and (after.cut_short or compare.undecided(base, after)))


def _is_skipped(test: str, run: CommandRun) -> bool:
    outcome = compare.outcome_of(test, run)
    return outcome is not None and outcome.state == "skipped"
