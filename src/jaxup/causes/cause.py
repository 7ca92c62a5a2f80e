"""What is known about one failure or difference."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from jaxup.causes.defaults import RevertedDefaults
from jaxup.causes.search import Boundary


class Cause(NamedTuple):
    kind: str
    """`error`, `value`, `shape`, `dtype`, `structure` or `output`."""
    path: str | None
    """The innermost place in the project, relative to its root."""
    line: int | None
    tests: Sequence[str]
    before: str
    after: str
    package: str | None = None
    """The distribution whose upgrade brought the change, or `python`. None if unknown, or if an edit did."""
    last_working: str | None = None
    fails_from: str | None = None
    remedy: str = ""
    confirmed: bool = False
    """Whether runs showed it. Otherwise `package` is the catalog's guess, or the one that raised."""
    cell: int | None = None
    """In a notebook. `line` then counts from the cell's start."""
    boundary: Boundary | None = None
    """The two environments that show it."""
    defaults: Sequence[RevertedDefaults] = ()
    """The changed defaults that were tried."""
    starts_earlier: bool = False
    """Whether the call's inputs differ already, so that it is not to blame."""

    def as_json(self) -> dict[str, object]:
        hidden = "boundary", "defaults", "starts_earlier"
        return {key: value for key, value in self._asdict().items() if key not in hidden}
