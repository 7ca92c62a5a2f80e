"""The report, for a terminal, a pull request or a program."""

from __future__ import annotations

import shlex

from jaxup.report import markdown
from jaxup.report.as_json import finding_as_json, json_text
from jaxup.report.terminal import Style, printable
from jaxup.runs.outcomes import CommandRun
from jaxup.verify import wording
from jaxup.verify.results import OutcomeChange, Verification

_HEADER = ("JAX", "Python", "Tests of", "Tree", "Result")


def as_text(found: Verification, style: Style) -> str:
    if not any(run.log for run in found.runs):
        return ""  # Nothing started, and standard error says why.
    bold, dim, reset = style.bold, style.dim, style.reset
    blocks = []
    for section in wording.sections(found):
        lines = [f"{bold}{style.red if section.is_bad else ''}{printable(section.heading)}{reset}"]
        groups, more = section.abridged()
        for remark, names in groups.items():
            lines += [f"  {printable(name)}" for name in names]
            lines += [f"      {dim}{printable(remark)}{reset}"] if remark else []
        blocks.append("\n".join([*lines, *(f"  {line}" for line in more)]))
    rows = [[printable(cell) for cell in row] for row in _table(found)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    header, *body = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    blocks.append("\n".join([f"{dim}{header}{reset}", *body]))
    if found.bisection:
        blocks.append("\n".join(map(style.prose, wording.bisection_lines(found.bisection))))
    colour = style.red if found.status else style.green
    ending = [*map(style.prose, found.notes), f"Logs: {printable(str(found.logs))}"]
    blocks.append("\n".join([*ending, f"{bold}{colour}{wording.verdict(found)}{reset}"]))
    return "\n" + "\n\n".join(blocks) + "\n"


def as_markdown(found: Verification) -> str:
    ran = f"Ran {markdown.code(shlex.join(found.command))}"
    ran += f" on {markdown.code(found.base)} and on the working tree." if found.base else "."
    header, *rows = ([markdown.escape(cell) for cell in row] for row in _table(found))
    blocks = ["## jaxup verify", f"**{wording.verdict(found)}**", ran, markdown.table(header, rows)]
    blocks += [f"> **Could not run:** {markdown.prose(problem)}" for problem in found.problems]
    if found.bisection:
        blocks += map(markdown.prose, wording.bisection_lines(found.bisection))
    for section in wording.sections(found):
        groups, more = section.abridged()
        lines = []
        for remark, names in groups.items():
            listed = list(map(markdown.code, names))
            lines += (
                [f"- {', '.join(listed)}: {markdown.prose(remark)}"] if remark else [f"- {n}" for n in listed]
            )
        blocks += [f"### {markdown.escape(section.heading)}", "\n".join(lines), *more]
    return "\n\n".join([*blocks, *map(markdown.prose, found.notes)]) + "\n"


def _table(found: Verification) -> list[list[str]]:
    """A header, then a row for each run, without the columns that say nothing."""
    rows = [
        (run.jax, run.python or "", run.downstream or "this project", run.side, wording.counts(run))
        for run in found.ordered_runs()
    ]
    shown = (True, True, any(run.downstream for run in found.runs), found.base is not None, True)
    return [[cell for cell, is_shown in zip(row, shown, strict=True) if is_shown] for row in (_HEADER, *rows)]


def as_json(found: Verification) -> str:
    bisection = found.bisection
    first, last = (bisection.first_failing, bisection.last_passing) if bisection else (None, None)
    return json_text(
        {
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
    )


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
