"""What differs between the old side's run and the new side's."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from jaxup.causes.defaults import RANDOM_STREAM, ChangedDefault, changed_defaults, variables_for
from jaxup.causes.guesses import guess
from jaxup.causes.symptoms import Symptom, difference, failures
from jaxup.runs.compare import newly_failing
from jaxup.runs.recording import Comparison, Recording, compare
from jaxup.runs.sides import Runner, SideRun

_FOR_NOISE = "again, to tell noise from change"


class SideComparison(NamedTuple):
    before: SideRun
    after: SideRun
    """Under the old defaults in `changed_defaults`, if there are any."""
    symptoms: Sequence[Symptom]
    """The groups of tests that no longer pass, and the results that differ, in the order of the run.

    `runs.compare.regressions` also finds tests that are skipped or gone.
    """
    changed_defaults: Sequence[ChangedDefault] = ()
    """Those that made a difference, and so were set back."""
    cured: Sequence[Symptom] = ()
    """What setting them back removed."""
    results: Comparison | None = None
    """If results were compared: drift, noise, and how much was compared."""
    again: Recording | None = None
    """The old side's second recording, if one was needed."""

    @property
    def settings(self) -> dict[str, object]:
        """The old value of each changed default, by option."""
        return {each.option: each.old_value for each in self.changed_defaults}

    @property
    def variables(self) -> Mapping[str, str]:
        """The environment variables that set them back."""
        return variables_for(self.changed_defaults)


def compare_sides(
    runner: Runner, before: SideRun, after: SideRun, *, ignored: Collection[str] = (), results: bool = True
) -> SideComparison:
    """Compare two runs that have no `problem`: their tests, and their results if the runner records those.

    If the random stream may be to blame for something, the new side is run again under the old one. If
    results still differ, the old side is run again, to learn what is noise. `ignored` are tests whose
    failures don't count.
    """

    def compared(run: SideRun, again: Recording | None = None) -> SideComparison:
        failing = [test for test in newly_failing(before.result, run.result) if test not in ignored]
        found = SideComparison(before, run, failures(run, failing), again=again)
        if not (results and runner.compare_results):
            return found
        recorded = compare(before.recording, run.recording, again=again, rtol=runner.rtol)
        symptoms = [*(difference(each, run) for each in recorded.differences), *found.symptoms]
        return found._replace(symptoms=_in_order(symptoms, run), results=recorded)

    first = found = compared(after)
    changes = _suspect_defaults(found)
    if changes:
        reverted = runner.run(after.side, "with the old random stream", variables_for(changes))
        if not reverted.result.problem and _cured(first, under_old := compared(reverted)):
            found = under_old
    if found.results and found.results.needs_second_run:
        earlier = (run for run in runner.runs if run.side is before.side and run.result.purpose == _FOR_NOISE)
        again = next(earlier, None) or runner.run(before.side, _FOR_NOISE)
        if not again.result.problem:
            first, found = compared(after, again.recording), compared(found.after, again.recording)
    cured = _cured(first, found)
    return found._replace(changed_defaults=changes, cured=cured) if cured else first


def _suspect_defaults(found: SideComparison) -> list[ChangedDefault]:
    """The random stream, if it changed and the catalog doesn't explain everything."""
    before, after = found.before, found.after
    changes = changed_defaults("jax", before.result.jax, after.result.jax)
    changes = [each for each in changes if each.option == RANDOM_STREAM]
    is_explained = changes and all(guess(each, before.side.lock, after.side) for each in found.symptoms)
    return [] if is_explained else changes


def _cured(first: SideComparison, second: SideComparison) -> list[Symptom]:
    left = {each.key for each in second.symptoms}
    return [each for each in first.symptoms if each.key not in left]


def _in_order(symptoms: Sequence[Symptom], run: SideRun) -> list[Symptom]:
    order = {test: index for index, test in enumerate(run.result.outcomes)}
    return sorted(symptoms, key=lambda each: order.get(each.tests[0], -1))
