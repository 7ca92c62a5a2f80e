"""Record, as output, the table or text file that a call is given by name and then writes."""

from __future__ import annotations

import os
from contextlib import suppress
from io import FileIO

from . import output

_SUFFIXES = (".txt", ".csv", ".tsv", ".dat")
_MAX_BYTES = 2**20
# Bound now, as tests replace it with a mock.
_stat = os.stat


class NamedFile:
    """A file that a call's argument names, as it was before the call."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._before = self._version()

    def _version(self) -> tuple[int, int] | None:
        with suppress(OSError, ValueError):
            status = _stat(self._path)
            return status.st_mtime_ns, status.st_size
        return None

    def record_if_written(self, place: object) -> None:
        version = self._version()
        # A pipe has no size, and must not be read.
        if version and version[1] and version != self._before:
            with FileIO(self._path) as file:
                text = file.read(_MAX_BYTES).decode(errors="replace")
            for line in text.splitlines()[: -1 if version[1] > _MAX_BYTES else None]:
                output.record_line(place, f"(in a file) {line}")


def named_file(value: object) -> NamedFile | None:
    cls = type(value)
    is_path = cls is str or cls.__name__ in ("PosixPath", "WindowsPath")
    return NamedFile(str(value)) if is_path and str(value).endswith(_SUFFIXES) else None
