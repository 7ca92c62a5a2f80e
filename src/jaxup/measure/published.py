"""Records when each release of a library was uploaded, and which extras it has."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from jaxup.catalog.published import FORMAT, SUFFIX, Publication, read_publications
from jaxup.errors import JaxupError
from jaxup.measure.snapshots import unpack
from jaxup.runs import uv
from jaxup.runs.cache import replace_file

_DOWNLOADS_AT_ONCE = 4


def record_publications(library: str, releases: Sequence[str], folder: Path) -> None:
    """Add the releases that the library's file in `folder` lacks. What is published never changes."""
    path = folder / f"{library}{SUFFIX}"
    known = read_publications(str(path))
    missing = [release for release in releases if release not in known]
    with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
        known.update(zip(missing, pool.map(partial(_publication, library), missing), strict=True))
    rows = (" ".join([release, known[release].date, *sorted(known[release].extras)]) for release in releases)
    replace_file(path, "\n".join([FORMAT, *rows, ""]).encode())


def _publication(library: str, release: str) -> Publication:
    published = uv.locate(f"{library}=={release}")
    if published is None or published.uploaded is None:
        raise JaxupError(f"the package index gives no upload time for {library} {release}")
    with tempfile.TemporaryDirectory() as scratch:
        root = unpack(published.url, Path(scratch))
        fields = metadata.PathDistribution(next(root.glob("*.*-info"))).metadata
        extras = frozenset(map(canonicalize_name, fields.get_all("Provides-Extra") or ()))
    return Publication(published.uploaded.date().isoformat(), extras)
