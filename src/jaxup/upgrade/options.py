"""What the user asks of `upgrade`."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from packaging.requirements import Requirement

from jaxup.runs.dependencies import ExtraDependencies


class UpgradeOptions(NamedTuple):
    path: str = "."
    command: Sequence[str] = ()
    to: Sequence[Requirement] = ()
    date: datetime | None = None
    from_python: str | None = None
    additions: ExtraDependencies = ExtraDependencies()
    diff: bool = False
    timeout: float | None = None
    rtol: float | None = None
