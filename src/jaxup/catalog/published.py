"""What the package index says of each shipped release: when it was uploaded, and its extras."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from jaxup.catalog.versions import version_key

FORMAT = "jaxup-published 1"
SUFFIX = ".published"
_FOLDER = os.path.join(os.path.dirname(__file__), "data")


class Publication(NamedTuple):
    date: str
    """As `YYYY-MM-DD`, in UTC."""
    extras: frozenset[str]
    """Normalized."""


@cache
def publications(library: str) -> Mapping[str, Publication]:
    """By release, oldest first. Learned releases and libraries have none."""
    return read_publications(os.path.join(_FOLDER, library + SUFFIX))


def read_publications(path: str) -> dict[str, Publication]:
    """After the format, each line holds a release, its date and its extras."""
    if not os.path.exists(path):
        return {}
    with open(path, encoding="utf-8") as file:
        rows = [line.split() for line in file][1:]
    return {release: Publication(date, frozenset(extras)) for release, date, *extras in rows}


def newest_on(library: str, date: str) -> str | None:
    """The release that a fresh install gave on that day, or the oldest known if none was out yet."""
    known = publications(library)
    out = [release for release, publication in known.items() if publication.date <= date]
    return out[-1] if out else next(iter(known), None)


def extras_of(library: str, version: str) -> frozenset[str] | None:
    """The extras of that release, or of the last known one before it. None if nothing is known."""
    known = publications(library)
    earlier = [release for release in known if version_key(release) <= version_key(version)]
    return known[earlier[-1]].extras if earlier else None
