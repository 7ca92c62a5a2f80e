"""The formats for people at a terminal: `full`, `concise` and `--statistics`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from jaxup.findings import Finding, Report
from jaxup.report import summary
from jaxup.report.command import Command
from jaxup.report.excerpt import cells, excerpt
from jaxup.report.terminal import Style, printable
from jaxup.wording import plural

_MOST_ROWS = 15
_RULE_WIDTH = 72


def full(report: Report, command: Command, style: Style) -> str:
    """Each finding with its source line, then the summary by API and the ending."""
    pieces: list[str] = []
    for title, findings in summary.sections(report.findings):
        pieces += heading(f"{title} ({len(findings):,})", style), "\n", *snippets(findings, style)
    if report.findings:
        rows = summary.rows(report.findings)
        pieces += heading("Summary", style), "\n", _table(rows[:_MOST_ROWS], style)
        if hidden := len(rows[_MOST_ROWS:]):
            pieces.append(f"  {style.dim}and {hidden:,} more; --statistics lists them all{style.reset}\n")
        pieces.append("\n")
    return "".join(pieces) + ending(report, command, style)


def concise(report: Report, command: Command, style: Style) -> str:
    """One line a finding, then the ending."""
    lines = []
    for finding in report.findings:
        headline = _headline(finding, style)
        mark = f" {style.dim}[{finding.fix.safety} fix]{style.reset}" if finding.fix else ""
        lines.append(f"{style.bold}{printable(summary.place(finding))}{style.reset}: {headline}{mark}\n")
    return "".join(lines) + ("\n" if lines else "") + ending(report, command, style)


def statistics(report: Report, command: Command, style: Style) -> str:
    """Counts by API and by rule in place of the findings, then the ending."""
    if not report.findings:
        return ending(report, command, style)
    by_rule = Counter([finding.rule for finding in report.findings]).most_common()
    rules = ", ".join(f"{rule} {count:,}" for rule, count in by_rule)
    table = _table(summary.rows(report.findings), style)
    return f"{table}\n{style.bold}By rule:{style.reset} {rules}\n{ending(report, command, style)}"


def ending(report: Report, command: Command, style: Style) -> str:
    """The targets and why, the counts, and what to run next."""
    bold, dim, reset = style.bold, style.dim, style.reset
    lines = []
    for target in summary.shown_targets(report):
        why = printable(target.source)
        lines.append(f"{bold}Target:{reset} {summary.target_phrase(target)} {dim}({why}){reset}")
        lines += [notice(text, style) for text in target.notices]
    is_clean = not (report.findings or report.skipped or any(target.notices for target in report.targets))
    colour = bold + style.green if is_clean else bold
    lines.append(f"{colour}{summary.outcome(report)}{reset}")
    return "\n".join(lines) + "\n" + next_steps(summary.next_steps(report, command), style)


def next_steps(steps: Sequence[summary.Step], style: Style) -> str:
    if not steps:
        return ""
    lines = ["", f"{style.bold}Next:{style.reset}"]
    width = max(len(step.command) for step in steps)
    fits = width + max(len(step.purpose) for step in steps) <= _RULE_WIDTH
    for step in steps:
        typed = f"  {style.bold}{style.cyan}{printable(step.command)}{style.reset}"
        comment = f"  {style.dim}# {printable(step.purpose)}{style.reset}"
        lines += [typed + " " * (width - len(step.command)) + comment] if fits else [comment, typed]
    return "\n".join(lines) + "\n"


def notice(text: str, style: Style) -> str:
    return f"{style.severity('warning')}Notice:{style.reset} {style.prose(text)}"


def heading(title: str, style: Style) -> str:
    """A section's title, followed by a rule."""
    return f"{style.bold}{title}{style.reset} {style.dim}{'-' * (_RULE_WIDTH - len(title))}{style.reset}\n"


def snippets(findings: Sequence[Finding], style: Style) -> Iterator[str]:
    """Each finding with its source line, the span marked, and the fix on offer."""
    bold, dim, reset = style.bold, style.dim, style.reset
    width = max(4, len(str(max((finding.line for finding in findings), default=0))) + 1)
    gutter = " " * width
    colours = {severity: style.severity(severity) for severity in summary.SEVERITIES}
    # Thousands of findings share a few messages.
    wordings: dict[tuple[object, ...], tuple[str, str]] = {}
    for finding in findings:
        severity = finding.severity
        key = severity, finding.rule, finding.message, finding.fix, finding.floor
        if (wording := wordings.get(key)) is None:
            wording = wordings[key] = _headline(finding, style), _offer(finding, gutter, style)
        before, span, after = excerpt(finding.source_line, finding.column, finding.end_column)
        colour = colours[severity]
        yield (
            f"{bold}{printable(summary.place(finding))}{reset}: {wording[0]}\n"
            f"{dim}{str(finding.line).rjust(width)} |{reset} {before}{bold}{span}{reset}{after}\n"
            f"{dim}{gutter} |{reset} {' ' * cells(before)}{colour}{'^' * (cells(span) or 1)}{reset}\n"
            f"{wording[1]}\n"
        )


def _headline(finding: Finding, style: Style) -> str:
    label = f"{style.severity(finding.severity)}{finding.severity}[{finding.rule}]{style.reset}"
    return f"{label} {style.prose(finding.message)}"


def _offer(finding: Finding, gutter: str, style: Style) -> str:
    if not (offered := summary.offer(finding)):
        return ""
    label, description = offered
    colour = style.green if label == "fix" else style.yellow
    return f"{gutter} {style.dim}={style.reset} {colour}{label}:{style.reset} {style.prose(description)}\n"


def _table(rows: Sequence[summary.Row], style: Style) -> str:
    symbols = [printable(row.symbol) for row in rows]
    uses_width = len(f"{max(row.uses for row in rows):,}")
    symbol_width = max(map(len, symbols))
    rule_width = max(len(row.rule) for row in rows)
    lines = []
    for row, symbol in zip(rows, symbols, strict=True):
        fixable = ""
        if row.fixable:
            fixable = f"{' ' * (rule_width - len(row.rule))}  {style.green}"
            fixable += f"{plural(row.fixable, 'safe fix')}{style.reset}"
        lines.append(
            f"  {style.bold}{row.uses:>{uses_width},}{style.reset}  {symbol:{symbol_width}}  "
            f"{style.severity(row.severity)}{row.severity:7}{style.reset}  {row.rule}{fixable}\n"
        )
    return "".join(lines)
