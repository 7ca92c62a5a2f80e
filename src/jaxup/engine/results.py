"""What checking or fixing one file gives."""

from __future__ import annotations

from typing import NamedTuple

from jaxup.findings import Finding


class FileResult(NamedTuple):
    findings: list[tuple[Finding, str]]
    """Each with its topic."""
    settled_topics: list[str]
    fixed: list[Finding]
    data: bytes
