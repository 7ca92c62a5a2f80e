"""This process's settings, and the file to which it writes each event as it happens."""

from __future__ import annotations

import json
import os
import sys
import time
from contextlib import suppress

FORMAT = 1
SUFFIX = ".jsonl"
SETTINGS_VARIABLE = "JAXUP_RECORDING"
RUNTIME = "__jaxup__"
_MAX_BYTES_OF_VALUES = 128 * 2**20

# Bound now, as tests replace these with mocks.
now = time.perf_counter_ns
_write = os.write
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Log:
    def __init__(self) -> None:
        self.root = self.folder = ""
        self.calls = self.tracers = self.lines = False
        self.test: str | None = None
        self.is_full = self.has_errors = False
        self._descriptor: int | None = None
        self._identity = (0, 0)
        self._path = ""
        self._size = 0
        self._gaps: set[str] = set()

    def configure(self, settings: str) -> None:
        vars(self).update(json.loads(settings))

    def open(self) -> None:
        """Start this process's file. Names sort by the time of starting."""
        self._path = os.path.join(self.folder, f"{time.time_ns():020}-{os.getpid()}{SUFFIX}")
        self._reopen()
        version = ".".join(map(str, sys.version_info[:3]))
        arguments = getattr(sys, "argv", [])
        self.write("jaxup-recording", FORMAT, version, sys.executable, arguments, os.getpid(), os.getppid())

    def _reopen(self) -> None:
        self._descriptor = None
        with suppress(OSError):
            flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
            self._descriptor = os.open(self._path, flags, 0o600)
            self._identity = _identify(self._descriptor)

    def write(self, *event: object) -> None:
        line = (_encode(event) + "\n").encode()
        # A program that closes every descriptor may have given ours to a file of its own.
        if self._descriptor is not None and _identify(self._descriptor) != self._identity:
            self._reopen()
        if self._descriptor is not None:
            try:
                self._size += _write(self._descriptor, line)
            except OSError:
                self._descriptor = None

    def write_values(self, *event: object) -> None:
        """Write an event of a kind that stops when the file reaches its limit."""
        if not self.is_full:
            self.write(*event)
            if self._size > _MAX_BYTES_OF_VALUES:
                self.is_full = True
                self.note_gap("The recording reached its size limit, so later calls were not compared.")

    def note_gap(self, sentence: str) -> None:
        """Tell the user, once, what could not be recorded."""
        if sentence not in self._gaps:
            self._gaps.add(sentence)
            self.write("gap", sentence)


def _identify(descriptor: int, fstat: object = os.fstat) -> tuple[int, int]:
    try:
        status = fstat(descriptor)  # type: ignore[operator]
    except OSError:
        return 0, 0
    return status.st_dev, status.st_ino


log = Log()
