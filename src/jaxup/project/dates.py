"""When a project was last worked on."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timezone
from typing import NamedTuple

from jaxup.project.git import git_output, repository_root

_FIXED_STAMPS_END = 1_580_688_000
"""Reproducible archives give every file one made-up time, the latest in use being hatch's 2020-02-02."""


class Dated(NamedTuple):
    when: datetime
    """In UTC, and never in the future."""
    source: str
    """What the date is of, such as "its last commit"."""


def last_commit(root: str) -> Dated | None:
    """The last commit that touched the folder."""
    stamp = git_output(root, "log", "-1", "--format=%ct", "--", ".").strip() if repository_root(root) else b""
    return _dated(int(stamp), "its last commit") if stamp.isdigit() else None


def last_change(paths: Iterable[str]) -> Dated:
    """The newest change to the code among these files, or else today."""
    newest = 0.0
    for path in paths:
        if path.endswith((".py", ".ipynb")):
            with suppress(OSError):
                newest = max(newest, os.path.getmtime(path))
    if newest < _FIXED_STAMPS_END:
        return Dated(datetime.now(timezone.utc), "today")
    return _dated(newest, "the last change to its code")


def _dated(stamp: float, source: str) -> Dated:
    now = datetime.now(timezone.utc)
    return Dated(datetime.fromtimestamp(min(stamp, now.timestamp()), timezone.utc), source)
