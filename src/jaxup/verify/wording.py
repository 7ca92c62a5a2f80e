"""What a report says, whatever its format. Text in backticks is code."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jaxup.report.summary import place
from jaxup.runs.compare import outcome_of
from jaxup.runs.outcomes import WHOLE_COMMAND, CommandRun
from jaxup.verify.results import Bisection, OutcomeChange, RevertedDefaults, Verification
from jaxup.wording import plural

# A pull request's text is limited to 65,536 characters.
_MOST_LISTED = 20


class Item(NamedTuple):
    name: str
    remark: str = ""


class Section(NamedTuple):
    title: str
    items: Sequence[Item]
    is_bad: bool = False

    @property
    def heading(self) -> str:
        return f"{self.title} ({len(self.items):,})"

    def abridged(self) -> tuple[dict[str, list[str]], list[str]]:
        """Some names under each remark, and a line about the rest if there are any."""
        by_remark: dict[str, list[str]] = {}
        for name, remark in self.items:
            by_remark.setdefault(remark, []).append(name)
        each = max(1, _MOST_LISTED // len(by_remark))
        groups = {remark: names[:each] for remark, names in list(by_remark.items())[:_MOST_LISTED]}
        hidden = len(self.items) - sum(map(len, groups.values()))
        return groups, [f"And {hidden:,} more, which the JSON format lists."] if hidden else []


def where(run: CommandRun, *, sides: bool = True) -> str:
    side = {"base": "base", "working": "working tree"}[run.side]
    return ", ".join(filter(None, [f"JAX {run.jax}", run.downstream, side if sides else ""]))


def counts(run: CommandRun) -> str:
    if run.problem:
        return "could not run"
    if list(run.outcomes) == [WHOLE_COMMAND]:
        return run.outcomes[WHOLE_COMMAND].state
    errors = sum(run.outcomes[test].collecting for test in run.tests("failed"))
    numbers = {state: len(run.tests(state)) for state in ("passed", "failed", "skipped")}
    numbers["failed"] -= errors
    parts = [f"{number:,} {state}" for state, number in numbers.items() if number]
    text = ", ".join([*parts, plural(errors, "collection error")] if errors else parts)
    return f"{text} ({run.cut_short})" if run.cut_short else text


def verdict(found: Verification) -> str:
    failures = sum(len(run.tests("failed")) for run in reported_runs(found) if run.side == "working")
    bad = len(found.regressions) if found.base else failures
    sentence = f"{plural(bad, 'regression' if found.base else 'failure')}."
    if found.problems:
        return f"{sentence} Not everything could run." if bad else "Could not run."
    if bad:
        return sentence
    if not found.base:
        return "Passed."
    remarks = ["No regressions."]
    if found.now_passing:
        remarks.append(f"Now passing: {len(found.now_passing):,}.")
    if old := sum(len(section.items) for section in _old_failures(found)):
        remarks.append(f"Still failing: {old:,}.")
    return " ".join(remarks)


def reported_runs(found: Verification) -> list[CommandRun]:
    """Those whose failures are listed. A bisection's would repeat each other."""
    if found.bisection and not found.base:
        return [found.bisection.first_failing] if found.bisection.first_failing else []
    return [run for run in found.runs if run.jax in found.releases and not run.problem]


def sections(found: Verification) -> Iterator[Section]:
    yield from _grouped("Regressions", found.regressions, is_bad=True)
    yield from _grouped("Flaky (fine on a second run)", found.flaky)
    yield from _grouped("Now passing", found.now_passing)
    yield from _old_failures(found)
    if found.bisection and found.bisection.first_failing and found.bisection.findings:
        items = [Item(place(finding), finding.message) for finding in found.bisection.findings]
        yield Section(f"Changes in JAX {found.bisection.first_failing.jax} that touch this code", items)


def _grouped(title: str, differences: Sequence[OutcomeChange], *, is_bad: bool = False) -> Iterator[Section]:
    groups: dict[str, list[Item]] = {}
    for run, test, reason in differences:
        groups.setdefault(where(run, sides=False), []).append(Item(test, reason))
    return (Section(f"{title} on {name}", items, is_bad) for name, items in groups.items())


def _old_failures(found: Verification) -> Iterator[Section]:
    listed = {(id(each.run), each.test) for each in (*found.regressions, *found.flaky)}
    failures = [
        OutcomeChange(run, test, run.outcomes[test].message)
        for run in reported_runs(found)
        if run.side == "working"
        for test in run.tests("failed")
        if (id(run), test) not in listed and not any(_holds(test, each, run) for each in found.regressions)
    ]
    return _grouped("Still failing" if found.base else "Failures", failures, is_bad=not found.base)


def _holds(collector: str, regression: OutcomeChange, run: CommandRun) -> bool:
    return regression.run is run and outcome_of(regression.test, run) is run.outcomes[collector]


def bisection_lines(found: Bisection) -> Iterator[str]:
    bad, good = found.first_failing, found.last_passing
    if not bad:
        yield "Nothing to bisect: the command passes on the oldest and the newest release."
        return
    if not good:
        yield f"Nothing to bisect: what fails already fails on JAX {bad.jax}, the oldest release tried."
        return
    yield f"First failing release: JAX {bad.jax}. The last good one is {good.jax}."
    if found.untried:
        yield f"It may have started earlier: {', '.join(found.untried)} could not be run."
    yield from map(_flip_line, found.flips)
    if not any(flip.explains for flip in found.flips):
        others = [
            f"{name} {good.packages[name]} to {version}"
            for name, version in bad.packages.items()
            if good.packages.get(name, version) != version and name not in ("jax", "jaxlib")
        ]
        others += [f"Python {good.python} to {bad.python}"] if good.python != bad.python else []
        if others:
            yield f"These also differ between the two: {', '.join(others)}."


def _flip_line(flip: RevertedDefaults) -> str:
    changes = " and ".join(f"`{name}` from {was} to {now}" for name, (was, now) in flip.options.items())
    setting = " ".join(f"{name}={value}" for name, value in flip.variables.items())
    if flip.explains:
        result = f"That explains the failure: with `{setting}` it is gone."
    elif flip.mended:
        result = f"That explains a part: `{setting}` mends {plural(len(flip.mended), 'test')}."
    else:
        result = "That does not explain the failure."
    return f"It changed the default of {changes}. {result}"
