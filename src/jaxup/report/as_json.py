"""The `json` format, and the parts of it that other commands share."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from jaxup.findings import Finding
from jaxup.report.check import counts_by_api
from jaxup.report.result import Report

if TYPE_CHECKING:
    from jaxup.project.target import Target

SCHEMA = 1


def finding_as_json(finding: Finding) -> dict[str, object]:
    """A finding as every command's JSON gives it."""
    return {
        "path": finding.path,
        **({} if finding.cell is None else {"cell": finding.cell}),
        "line": finding.line,
        "column": finding.column,
        "end_column": finding.end_column,
        "rule": finding.rule,
        "severity": finding.severity,
        "library": finding.library,
        "symbol": finding.symbol,
        "message": finding.message,
        "fails_on": finding.fails_on,
        "when": finding.when,
        "fix": finding.fix and finding.fix._asdict(),
        "floor": finding.floor,
    }


def targets_as_json(targets: Sequence[Target]) -> dict[str, object]:
    """Each library's releases, and why they were chosen."""
    return {
        target.library.name: {
            "releases": target.library.names(target.releases),
            "source": target.source,
            "notices": target.notices,
        }
        for target in targets
    }


def render(body: Mapping[str, object]) -> str:
    """A command's whole output: `body` under the schema's version, with a line for each item of a list."""
    # `indent=` would give each release its own line, and is ten times slower before Python 3.14.
    members = []
    for key, value in {"schema": SCHEMA, **body}.items():
        if isinstance(value, list) and value:
            members.append(f'  "{key}": [\n    ' + ",\n    ".join(map(json.dumps, value)) + "\n  ]")
        else:
            members.append(f'  "{key}": {json.dumps(value)}')
    return "{\n" + ",\n".join(members) + "\n}\n"


def report_as_json(report: Report, *, statistics: bool = False) -> dict[str, object]:
    """The report of `check` or `fix`."""
    body: dict[str, object] = {
        "targets": targets_as_json(report.targets),
        "files_checked": report.files_checked,
        "findings": [finding_as_json(finding) for finding in report.findings],
        "fixed": [finding_as_json(finding) for finding in report.fixed],
        "skipped": [skipped._asdict() for skipped in report.skipped],
    }
    if statistics:
        body["statistics"] = [row._asdict() for row in counts_by_api(report.findings)]
    return body
