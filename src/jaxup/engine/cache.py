"""The results of `check`, kept for as long as nothing that they depend on changes."""

from __future__ import annotations

import contextlib
import marshal
import os
import sys
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import jaxup
from jaxup import catalog
from jaxup.engine.results import FileResult
from jaxup.findings import Finding, Fix
from jaxup.folders import KEPT_SECONDS, cache_folder
from jaxup.project.inputs import Inputs
from jaxup.project.layout import Layout

Stamp: TypeAlias = tuple[int, int, int, int]
"""When a file's status and its content last changed, its size and its inode."""

_FORMAT = "jaxup-results 1"
_SECOND = 10**9
_MOST_FILES = 100


class _Entry(NamedTuple):
    context: str
    validated_bytes: int
    findings: list[tuple[tuple[Any, ...], str]]
    settled_topics: list[str]


class ResultCache:
    """One file for each project and choice of options. If it can't be read or written, there is none.

    A result depends on its file and on those that its analysis looked into, on what the folders hold, on
    its `context`, and on the catalog and jaxup's own code.
    """

    def __init__(self, key: str, layout: Layout, validated_bytes: int) -> None:
        """In this run, Python checks the syntax of the files that are no larger than `validated_bytes`."""
        self._validated_bytes = validated_bytes
        self._folder = os.path.join(cache_folder(), "results")
        self._path = os.path.join(self._folder, f"{zlib.crc32(key.encode()):08x}")
        self._header = _FORMAT, sys.version, key, sorted(_own_stamps())
        self._started = time.time_ns()
        self._inputs = Inputs.empty()
        self._stamps: dict[str, Stamp | None] = {}
        self._entries: dict[str, tuple[Any, ...]] = {}
        self._fresh: set[str] = set()
        self._load(layout)

    def get(self, path: str, context: str) -> FileResult | None:
        absolute = os.path.abspath(path)
        stored, stamp = self._entries.get(absolute), self._stamps.get(absolute)
        if stored is None or stamp is None:
            return None
        entry, size = _Entry(*stored), stamp[2]
        if entry.context != context or entry.validated_bytes < size <= self._validated_bytes:
            return None
        findings = [(_finding(path, values), topic) for values, topic in entry.findings]
        return FileResult(findings, entry.settled_topics, [], b"")

    def put(self, path: str, context: str, result: FileResult) -> None:
        findings = [(_values(finding), topic) for finding, topic in result.findings]
        self._entries[os.path.abspath(path)] = tuple(
            _Entry(context, self._validated_bytes, findings, result.settled_topics)
        )
        self._fresh.add(os.path.abspath(path))

    def save(self, inputs: Inputs) -> None:
        """`inputs` are those of the results that were put."""
        with contextlib.suppress(OSError):
            if self._fresh:
                self._inputs.add(inputs)
                self._stamp({*self._fresh, *(path for pair in inputs.dependencies for path in pair)})
                self._write(marshal.dumps((self._header, tuple(self._inputs), self._stamps, self._entries)))
                self._drop_unused_files()
            else:
                os.utime(self._path)

    def _load(self, layout: Layout) -> None:
        try:
            with open(self._path, "rb") as file:
                expected, data = file.read(4), file.read()
        except OSError:
            return
        if not data or expected != zlib.crc32(data).to_bytes(4, "big"):
            return
        with contextlib.suppress(ValueError, EOFError, TypeError):  # Another Python may have written it.
            header, inputs, stamps, entries = marshal.loads(data)
            if header == self._header and layout.agrees_with(Inputs(*inputs)):
                self._inputs, self._stamps, self._entries = Inputs(*inputs), stamps, entries
        self._forget({path for path, stamp in self._stamps.items() if stamp != _stamp_of(path)})

    def _stamp(self, paths: set[str]) -> None:
        """Forgets a file that changed during the run, or so shortly before that its clock can't tell."""
        unsure = set()
        for path in paths:
            stamp = self._stamps[path] = _stamp_of(path)
            changed = max(stamp[:2]) if stamp else self._started
            tick = 2 * _SECOND if changed % _SECOND == 0 else _SECOND // 50
            if changed > self._started - tick:
                unsure.add(path)
        self._forget(unsure)

    def _forget(self, changed: set[str]) -> None:
        """Drops these files and all that depend on them."""
        if not changed:
            return
        dependents = defaultdict(list)
        for path, dependency in self._inputs.dependencies:
            dependents[dependency].append(path)
        pending = list(changed)
        while pending:
            path = pending.pop()
            self._stamps.pop(path, None)
            self._entries.pop(path, None)
            pending += dependents.pop(path, ())
        self._inputs.dependencies.difference_update(
            [pair for pair in self._inputs.dependencies if pair[0] not in self._stamps]
        )

    def _write(self, data: bytes) -> None:
        """Whole or not at all, as another run may be reading. It quotes code, so the folder is private."""
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        draft = f"{self._path}.{os.getpid()}"
        with open(draft, "wb") as file:
            file.write(zlib.crc32(data).to_bytes(4, "big") + data)
        os.replace(draft, self._path)

    def _drop_unused_files(self) -> None:
        files = sorted(((each.stat().st_mtime, each.path) for each in os.scandir(self._folder)), reverse=True)
        for rank, (used, path) in enumerate(files):
            if rank >= _MOST_FILES or used < time.time() - KEPT_SECONDS:
                os.remove(path)


def _stamp_of(path: str) -> Stamp | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


def _own_stamps() -> Iterator[tuple[str, Stamp | None]]:
    """Those of jaxup's code and of the catalogs, shipped and learned."""
    for top in (*jaxup.__path__, catalog.learned_folder()):
        for folder, subfolders, files in os.walk(top):
            subfolders[:] = [name for name in subfolders if name != "__pycache__"]
            yield from ((path, _stamp_of(path)) for name in files for path in [f"{folder}{os.sep}{name}"])


def _values(finding: Finding) -> tuple[Any, ...]:
    return tuple(finding._replace(path="", fix=finding.fix and tuple(finding.fix)))  # type: ignore[arg-type]


def _finding(path: str, values: tuple[Any, ...]) -> Finding:
    finding = Finding(path, *values[1:])
    return finding._replace(fix=Fix(*finding.fix)) if finding.fix else finding
