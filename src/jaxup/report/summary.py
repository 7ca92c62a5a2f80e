"""What a report ends with, as plain sentences and rows that each format lays out in its own way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from jaxup.catalog import release_sets
from jaxup.findings import Finding, Report, Severity
from jaxup.report.command import Command
from jaxup.wording import listed, plural

if TYPE_CHECKING:
    from jaxup.project.target import Target

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Row(NamedTuple):
    """The findings of one rule and severity for one API."""

    uses: int
    symbol: str
    rule: str
    severity: str
    fixable: int


class Step(NamedTuple):
    """A command to run next, and what it would do."""

    command: str
    purpose: str


def place(finding: Finding) -> str:
    """`path:line:column`, with the cell in a notebook."""
    cell = "" if finding.cell is None else f":cell {finding.cell}"
    return f"{finding.path}{cell}:{finding.line}:{finding.column}"


def offer(finding: Finding) -> tuple[str, str] | None:
    """The kind of fix that there is for a finding, and what it does or needs."""
    if finding.fix:
        return "fix" if finding.fix.safety == "safe" else "unsafe fix", finding.fix.description
    return ("fix needs", f"`{finding.library}>={finding.floor}`") if finding.floor else None


def message_with_offer(finding: Finding) -> str:
    """The message, and on a second line the fix if there is one."""
    offered = offer(finding)
    return f"{finding.message}\n{offered[0].capitalize()}: {offered[1]}" if offered else finding.message


def sections(findings: Sequence[Finding]) -> list[tuple[str, list[Finding]]]:
    """The findings under headings, the most urgent first."""
    at_import: list[Finding] = []
    others: dict[str, list[Finding]] = {severity: [] for severity in SEVERITIES}
    for finding in findings:
        is_urgent = finding.when == "import" and finding.severity == "error"
        (at_import if is_urgent else others[finding.severity]).append(finding)
    titles = "Fails at import", "Other errors" if at_import else "Errors", "Warnings", "Notes"
    return [pair for pair in zip(titles, [at_import, *others.values()], strict=True) if pair[1]]


def rows(findings: Sequence[Finding]) -> list[Row]:
    """The summary by API: errors first, then the most used."""
    uses = Counter([(f.symbol, f.rule, f.severity) for f in findings])
    fixable = Counter([(f.symbol, f.rule, f.severity) for f in findings if f.fix and f.fix.safety == "safe"])
    table = [Row(count, *key, fixable[key]) for key, count in uses.items()]
    return sorted(table, key=lambda row: (SEVERITIES.index(row.severity), -row.uses, row.symbol, row.rule))


def shown_targets(report: Report) -> list[Target]:
    """JAX's target, and another library's if it has findings or notices or is not the newest alone."""
    used = {"jax", *(f.library for f in report.findings), *(f.library for f in report.fixed)}
    return [
        target
        for target in report.targets
        if target.library.name in used or target.notices or target.releases != target.library.newest
    ]


def target_phrase(target: Target) -> str:
    """`jax 0.4.38 to 0.5.3, 0.6.1`."""
    return f"{target.library.name} {release_sets.phrase(target.library, target.releases)}"


def outcome(report: Report) -> str:
    """The counts of what was fixed, found and skipped, in a sentence or three."""
    counts = Counter([finding.severity for finding in report.findings])
    kinds = [plural(counts[severity], severity) for severity in SEVERITIES if counts[severity]]
    found = listed(kinds)
    checked = f"{plural(report.files_checked, 'file')} checked"
    if report.fixed:
        verb = "Would fix" if report.diffs else "Fixed"
        left = f"{found} left" if found else "Nothing left"
        sentence = f"{verb} {plural(len(report.fixed), 'finding')} in {_files(report.fixed)}. {left}"
    else:
        sentence = f"Found {found} in {_files(report.findings)}" if found else "No findings"
    skipped = f", {len(report.skipped):,} skipped" if report.skipped else ""
    return f"{sentence} ({checked}{skipped})."


def next_steps(report: Report, command: Command) -> list[Step]:
    """The commands that would mend more, the safest first."""
    safety = Counter([finding.fix.safety for finding in report.findings if finding.fix])
    unsafe = ["--unsafe-fixes"] if command.unsafe_fixes else []
    steps = []
    if report.diffs:
        steps.append(Step(command.fix_with(*unsafe), "write these changes"))
    elif command.name == "check" and safety["safe"]:
        steps.append(Step(command.fix_with(), f"apply {plural(safety['safe'], 'safe fix')}"))
    if safety["unsafe"] and not (command.name == "fix" and command.unsafe_fixes):
        purpose = f"apply {plural(safety['unsafe'], 'unsafe fix')} too; check what each assumes"
        steps.append(Step(command.fix_with("--unsafe-fixes"), purpose))
    if waiting := [finding for finding in report.findings if finding.floor]:
        floors = {(finding.library, finding.floor) for finding in waiting}
        needed = [
            f"{target.library.name}>={allowing[-1]}"
            for target in report.targets
            if (allowing := [r for r in target.library.releases if (target.library.name, r) in floors])
        ]
        purpose = f"require {' and '.join(needed)}, which allows {plural(len(waiting), 'fix')}"
        steps.append(Step(command.fix_with("--raise-floor", *unsafe), purpose))
    import shlex

    if command.formatting:
        formatter, files = command.formatting
        typed = f"{formatter} {shlex.join(files)}"
        if len(typed) > 100:
            typed = f"git diff -z --name-only --relative -- '*.py' | xargs -0 {formatter}"
        steps.append(Step(typed, "rewrap the changed lines; `fix --format-with` does it at once"))
    if report.fixed and not report.diffs and all(finding.severity != "error" for finding in report.findings):
        steps.append(Step("jaxup deps", "see whether your dependencies work on the target too"))
        steps.append(
            Step("jaxup verify --base HEAD -- pytest", "run the tests before and after, on real releases")
        )
    if not steps and report.findings:
        worst = rows(report.findings)[0]
        topic = worst.symbol if worst.symbol.startswith(_packages(report)) else worst.rule
        steps.append(Step(shlex.join(["jaxup", "explain", topic]), "read more about it"))
    return steps


def _packages(report: Report) -> tuple[str, ...]:
    return tuple(f"{package}." for target in report.targets for package in target.library.packages)


def _files(findings: Sequence[Finding]) -> str:
    return plural(len({finding.path for finding in findings}), "file")
