"""Prints a report in the chosen format."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping

from jaxup.report import check, terminal
from jaxup.report.check import Command
from jaxup.report.console import Style, is_terminal, printable, style_for, tell, write
from jaxup.report.document import Document
from jaxup.report.result import Report

FORMATS = ("full", "concise", "json", "github", "sarif", "markdown")


def print_document(document: Document, data: Mapping[str, object], output_format: str) -> None:
    """Print `data` for `json`, and `document` for `full`, `concise` and `markdown`."""
    if output_format == "json":
        from jaxup.report import as_json

        write(as_json.render(data))
    elif output_format == "markdown":
        from jaxup.report import markdown

        write(markdown.render(document))
    else:
        write(terminal.render(document, style_for(sys.stdout), concise=output_format == "concise"))
    _print_problems(document)


def print_report(report: Report, output_format: str, *, command: Command, statistics: bool = False) -> None:
    """Print the report of `check` or `fix`. If it holds diffs, they alone go to standard output."""
    document = check.document(report, command)
    if report.diffs or command.diff:
        print_with_diffs(document, report.diffs.values())
    elif output_format == "github" and not statistics:
        from jaxup.report.github import report_as_annotations

        write(report_as_annotations(report))
        _print_aside(document)
    elif output_format == "sarif":
        from jaxup.report.sarif import report_as_sarif

        write(report_as_sarif(report))
        _print_problems(document)
    elif output_format == "json":
        from jaxup.report.as_json import report_as_json

        print_document(document, report_as_json(report, statistics=statistics), output_format)
    else:
        body = check.body(report.findings, output_format, statistics)
        print_document(document._replace(body=body), {}, output_format)


def print_with_diffs(document: Document, diffs: Iterable[str]) -> None:
    """The diffs alone go to standard output."""
    _print_diffs(diffs)
    _print_aside(document)


def _print_aside(document: Document) -> None:
    """Print to standard error, since a program reads standard output."""
    sys.stdout.flush()
    write(terminal.render(document, style_for(sys.stderr)), sys.stderr)
    _print_problems(document)


def _print_problems(document: Document) -> None:
    sys.stdout.flush()
    for problem in document.problems:
        tell(problem)


def _print_diffs(diffs: Iterable[str]) -> None:
    style = style_for(sys.stdout)
    for diff in diffs:
        if is_terminal(sys.stdout):
            write("".join(_diff_line(line, style) for line in diff.removesuffix("\n").split("\n")))
        else:
            # A patch must hold the file's own bytes, whatever the locale and the platform's line ends.
            sys.stdout.buffer.write(diff.encode(errors="surrogateescape"))


def _diff_line(line: str, style: Style) -> str:
    colour = {"+": style.green, "-": style.red, "@": style.cyan}.get(line[:1], "")
    if line.startswith(("--- ", "+++ ")):
        colour = style.bold
    shown = printable(line.removesuffix("\r").expandtabs(4))
    return f"{colour}{shown}{colour and style.reset}\n"
