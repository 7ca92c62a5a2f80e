"""What `check` and `fix` return."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from jaxup.errors import Skipped as Skipped

if TYPE_CHECKING:
    from jaxup.project.target import Target

Severity = Literal["error", "warning", "note"]
When = Literal["import", "call", "never"]
Safety = Literal["safe", "unsafe"]


class Fix(NamedTuple):
    """What `jaxup fix` would do. The description of an unsafe fix states its assumption."""

    safety: Safety
    description: str


class Finding(NamedTuple):
    """One fault. Lines and columns start at 1 and count characters; in a notebook, within the cell."""

    path: str
    line: int
    column: int
    end_column: int
    cell: int | None
    source_line: str
    rule: str
    severity: Severity
    library: str
    symbol: str
    message: str
    fails_on: tuple[str, ...]
    when: When
    fix: Fix | None = None
    floor: str | None = None
    """The lowest floor of `library` that would allow a fix, where the target allows none."""


class Report(NamedTuple):
    """The outcome of a run. After `fix`, `findings` holds what is left and `fixed` what was mended."""

    targets: Sequence[Target]
    findings: Sequence[Finding]
    skipped: Sequence[Skipped]
    files_checked: int
    fixed: Sequence[Finding] = ()
    diffs: Mapping[str, str] = {}
    """A unified diff for each path, when the changes were asked for instead of written."""
