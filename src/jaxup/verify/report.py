"""Builds the report of `verify`."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from itertools import compress

from jaxup.report.as_json import finding_as_json
from jaxup.report.document import (
    Block,
    Bullets,
    Document,
    Item,
    Lines,
    Section,
    Span,
    Table,
    Text,
    Tone,
    verbatim,
)
from jaxup.runs.compare import outcome_of
from jaxup.runs.outcomes import WHOLE_COMMAND, CommandRun
from jaxup.verify.results import Bisection, OutcomeChange, RevertedDefaults, Verification
from jaxup.wording import plural

_HEADER = ("JAX", "Python", "Tests of", "Tree", "Result")
# A pull request's text is limited to 65,536 characters.
_MOST_LISTED = 20


def document(found: Verification, output_format: str) -> Document:
    report = Document("jaxup verify", problems=[f"could not run: {problem}" for problem in found.problems])
    context: list[Text] = [*found.notes]
    sections = list(_sections(found))
    summary: list[Block] = [
        _table(found),
        Lines(list(_bisection_lines(found.bisection)) if found.bisection else []),
    ]
    if output_format == "markdown":
        # Its reader didn't type the command, and can't open the logs.
        trees: Text = [" on ", verbatim(found.base), " and on the working tree"] if found.base else ""
        context.insert(0, ["Ran ", verbatim(shlex.join(found.command)), trees, "."])
        body = [*summary, *sections]
    elif any(run.log for run in found.runs):
        context.append(["Logs: ", verbatim(str(found.logs))])
        body = [*sections, *summary]
    else:
        return report  # Nothing started, and the problems say why.
    return report._replace(
        body=body, context=context, headline=Span(_verdict(found), "error" if found.status else "good")
    )


def _table(found: Verification) -> Table:
    """A row for each run, without the columns that say nothing."""
    rows = [
        (run.jax, run.python or "", run.downstream or "this project", run.side, counts(run))
        for run in found.ordered_runs()
    ]
    shown = (True, True, any(run.downstream for run in found.runs), found.base is not None, True)
    header, *body = (list(compress(row, shown)) for row in (_HEADER, *rows))
    return Table(header, body)


def _sections(found: Verification) -> Iterator[Section]:
    groups: list[tuple[str, Sequence[OutcomeChange], Tone]] = [
        ("Regressions", found.regressions, "error"),
        ("Flaky (fine on a second run)", found.flaky, "strong"),
        ("Now passing", found.now_passing, "strong"),
        (
            "Still failing" if found.base else "Failures",
            _old_failures(found),
            "strong" if found.base else "error",
        ),
    ]
    for title, differences, tone in groups:
        by_run: dict[str, list[tuple[str, str]]] = {}
        for run, test, reason in differences:
            by_run.setdefault(where(run, sides=False), []).append((test, reason))
        yield from (_section(f"{title} on {name}", tests, tone) for name, tests in by_run.items())
    if found.bisection and found.bisection.first_failing and found.bisection.findings:
        places = [(finding.location, finding.message) for finding in found.bisection.findings]
        yield _section(
            f"Changes in JAX {found.bisection.first_failing.jax} that touch this code", places, "strong"
        )


def _section(title: str, entries: Sequence[tuple[str, str]], tone: Tone) -> Section:
    """Lists some of the names for each reason, with the reason once under the last of them."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in entries:
        by_reason.setdefault(reason, []).append(name)
    items: list[Item] = []
    for reason, names in list(by_reason.items())[:_MOST_LISTED]:
        *others, last = map(verbatim, names[: max(1, _MOST_LISTED // len(by_reason))])
        items += [*map(Item, others), Item(last, [Span(reason, "dim")] if reason else [])]
    if hidden := len(entries) - len(items):
        items.append(Item(f"And {hidden:,} more, which the JSON format lists."))
    return Section(Span(f"{title} ({len(entries):,})", tone), [Bullets(items)], is_minor=True)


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


def _verdict(found: Verification) -> str:
    failures = sum(len(run.tests("failed")) for run in _reported_runs(found) if run.side == "working")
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
    if old := len(_old_failures(found)):
        remarks.append(f"Still failing: {old:,}.")
    return " ".join(remarks)


def _reported_runs(found: Verification) -> list[CommandRun]:
    """Those whose failures are listed. A bisection's would repeat each other."""
    if found.bisection and not found.base:
        return [found.bisection.first_failing] if found.bisection.first_failing else []
    return [run for run in found.runs if run.jax in found.releases and not run.problem]


def _old_failures(found: Verification) -> list[OutcomeChange]:
    listed = {(id(each.run), each.test) for each in (*found.regressions, *found.flaky)}
    return [
        OutcomeChange(run, test, run.outcomes[test].message)
        for run in _reported_runs(found)
        if run.side == "working"
        for test in run.tests("failed")
        if (id(run), test) not in listed and not any(_holds(test, each, run) for each in found.regressions)
    ]


def _holds(collector: str, regression: OutcomeChange, run: CommandRun) -> bool:
    return regression.run is run and outcome_of(regression.test, run) is run.outcomes[collector]


def _bisection_lines(found: Bisection) -> Iterator[str]:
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
        result = f"That explains a part: `{setting}` fixes {plural(len(flip.mended), 'test')}."
    else:
        result = "That does not explain the failure."
    return f"It changed the default of {changes}. {result}"


def as_json(found: Verification) -> dict[str, object]:
    bisection = found.bisection
    first, last = (bisection.first_failing, bisection.last_passing) if bisection else (None, None)
    return {
        "command": tuple(found.command),
        "base": found.base,
        "runs": list(map(_run_as_json, found.ordered_runs())),
        "regressions": list(map(_difference_as_json, found.regressions)),
        "flaky": list(map(_difference_as_json, found.flaky)),
        "now_passing": list(map(_difference_as_json, found.now_passing)),
        "first_failing": first and first.jax,
        "bisect": bisection
        and {
            "last_passing": last and last.jax,
            "tests": bisection.tests,
            "untried": bisection.untried,
            "findings": list(map(finding_as_json, bisection.findings)),
            "defaults": [flip._asdict() for flip in bisection.flips],
        },
        "notes": found.notes,
        "could_not_run": found.problems,
    }


def _run_as_json(run: CommandRun) -> dict[str, object]:
    return {
        "jax": run.jax,
        "tree": run.tree,
        "downstream": run.downstream,
        **{state: len(run.tests(state)) for state in ("passed", "failed", "skipped")},
        "failures": [{"test": test, "message": run.outcomes[test].message} for test in run.tests("failed")],
        "could_not_run": run.problem,
        "python": run.python,
        "packages": dict(run.packages),
        "seconds": round(run.seconds, 2),
        "log": run.log and str(run.log),
    }


def _difference_as_json(difference: OutcomeChange) -> dict[str, object]:
    run, test, reason = difference
    return {"jax": run.jax, "tree": run.tree, "downstream": run.downstream, "test": test, "reason": reason}
