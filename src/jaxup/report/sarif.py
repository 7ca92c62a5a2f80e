"""The `sarif` format: SARIF 2.1.0, for code-scanning services."""

from __future__ import annotations

import json
import os
from pathlib import Path
from urllib.parse import quote

from jaxup import __version__, rules
from jaxup.findings import Finding
from jaxup.report.as_json import targets_as_json
from jaxup.report.check import message_with_offer
from jaxup.report.result import Report

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def report_as_sarif(report: Report) -> str:
    """One run. Skipped files and the targets' notices are its notifications."""
    described = [_rule(rule) for rule in sorted({finding.rule for finding in report.findings})]
    notifications = [
        {"level": "error", "message": _message(reason), "locations": [{"physicalLocation": _file(path)}]}
        for path, reason in report.skipped
    ]
    for target in report.targets:
        notifications += [{"level": "warning", "message": _message(notice)} for notice in target.notices]
    run = {
        "tool": {"driver": {"name": "jaxup", "version": __version__, "rules": described}},
        "invocations": [
            {"executionSuccessful": not report.skipped, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in report.findings],
        "properties": {"targets": targets_as_json(report.targets)},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _rule(name: str) -> dict[str, object]:
    page = (rules.rule_named(name).page or name).strip()
    summary = page.partition("\n")[0]
    prose = " ".join(" ".join(page.split("```")[::2]).split())
    return {
        "id": name,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": prose},
        "help": {"text": prose, "markdown": page},
    }


def _result(finding: Finding) -> dict[str, object]:
    text = message_with_offer(finding)
    region = {"startLine": finding.line, "startColumn": finding.column, "endColumn": finding.end_column}
    if finding.cell is not None:
        # A cell's lines are not the lines of the notebook's JSON.
        text, region = f"Cell {finding.cell}, line {finding.line}: {text}", {"startLine": 1}
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message(text),
        "locations": [{"physicalLocation": {**_file(finding.path), "region": region}}],
        "properties": {"symbol": finding.symbol, "failsOn": finding.fails_on, "when": finding.when},
    }


def _file(path: str) -> dict[str, object]:
    """Code scanning takes a path to start at the root of the repository."""
    absolute = Path(os.path.abspath(path))
    root = next((folder for folder in absolute.parents if (folder / ".git").exists()), None)
    path = str(absolute.relative_to(root)) if root else path
    uri = Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(Path(path).as_posix()))
    return {"artifactLocation": {"uri": uri}}


def _message(text: str) -> dict[str, str]:
    # `[text](target)` would be a link.
    return {"text": text.replace("](", "\\](")}
