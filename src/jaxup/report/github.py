"""The `github` format: workflow commands that annotate a pull request."""

from __future__ import annotations

import os
from collections.abc import Mapping

from jaxup.findings import Finding
from jaxup.project.text import relative_path
from jaxup.report.check import by_urgency, message_with_offer
from jaxup.report.console import printable
from jaxup.report.result import Report


def report_as_annotations(report: Report) -> str:
    """The most urgent first, since GitHub shows only the first few of each level."""
    lines = [_annotation(finding) for _, findings in by_urgency(report.findings) for finding in findings]
    for path, reason in report.skipped:
        lines.append(_command("error", {"title": "jaxup", "file": _file(path)}, f"{path}: {reason}"))
    for target in report.targets:
        lines += [_command("warning", {"title": "jaxup"}, notice) for notice in target.notices]
    return "".join(lines)


def _annotation(finding: Finding) -> str:
    properties: dict[str, object] = {"title": f"jaxup ({finding.rule})", "file": _file(finding.path)}
    # A cell's lines are not the lines of the notebook's JSON.
    if finding.cell is None:
        properties.update(
            line=finding.line, col=finding.column, endLine=finding.line, endColumn=finding.end_column
        )
    level = "notice" if finding.severity == "note" else finding.severity
    return _command(level, properties, f"{finding.location}: {message_with_offer(finding)}")


def _file(path: str) -> str:
    """GitHub takes paths from the root of the checkout, whatever the step's working directory is."""
    if workspace := os.environ.get("GITHUB_WORKSPACE"):
        path = relative_path(path, workspace)
    return path.replace(os.sep, "/")


def _command(level: str, properties: Mapping[str, object], message: str) -> str:
    pairs = (
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{level} {','.join(pairs)}::{_escaped(message)}\n"


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
