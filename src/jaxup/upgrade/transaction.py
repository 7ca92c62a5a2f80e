"""Writes several files, all or none.

Each file's old content is kept under a second name beside it, so undoing needs no free space. A journal
lists those names. Whoever finds a journal undoes what it lists: this process after an error, a watchdog
after a kill, and the next run after a power cut.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from jaxup.errors import JaxupError
from jaxup.project.text import shown
from jaxup.runs.cache import replace_file
from jaxup.source.files import read_file, write_file


class Write(NamedTuple):
    path: str
    """Absolute."""
    old: bytes | None
    """None for a new file."""
    new: bytes


def write_all(changes: Sequence[Write], journal: Path) -> None:
    """Raises `JaxupError`, with every file as it was, if one can't be written or no longer holds `old`."""
    if not changes:
        return
    entries = [
        {"path": os.path.realpath(each.path), "backup": _backup_name(each), "new": _checksum(each.new)}
        for each in changes
    ]
    for change in changes:
        if change.old is None and os.path.lexists(change.path):
            raise JaxupError(f"{shown(change.path)} appeared while jaxup was working; nothing was written")
    replace_file(journal, json.dumps({"format": 1, "files": entries}).encode())
    with _undone_unless_finished(journal):
        for change, entry in zip(changes, entries, strict=True):
            try:
                if entry["backup"]:
                    _keep(entry["path"], entry["backup"])
                write_file(change.path, change.old, change.new)
            except (JaxupError, OSError) as error:
                cause = error.strerror if isinstance(error, OSError) else error
                raise JaxupError(f"{shown(change.path)}: {cause}; nothing was written") from None
        journal.replace(_finished(journal))


def recover(journal: Path) -> None:
    """Undo a write that was cut short, and tidy up after any write."""
    for path in journal, _finished(journal):
        if not path.exists():
            continue
        for entry in json.loads(path.read_bytes())["files"]:
            if path == journal and _holds(entry["path"], entry["new"]):
                _restore(entry["path"], entry["backup"])
            if entry["backup"]:
                Path(entry["backup"]).unlink(missing_ok=True)
        path.unlink()


@contextmanager
def _undone_unless_finished(journal: Path) -> Iterator[None]:
    """The watchdog recovers once its input closes, which it does however this process ends."""
    source = str(Path(__file__).parents[2])
    watchdog = subprocess.Popen(
        [sys.executable, "-m", __name__, journal],
        stdin=subprocess.PIPE,
        cwd=source,
        start_new_session=True,
    )
    try:
        yield
    finally:
        watchdog.communicate()
        recover(journal)


def _finished(journal: Path) -> Path:
    return journal.with_suffix(".finished")


def _backup_name(change: Write) -> str:
    folder = os.path.dirname(os.path.realpath(change.path))
    return "" if change.old is None else os.path.join(folder, f".jaxup-{os.urandom(6).hex()}.old")


def _keep(path: str, backup: str) -> None:
    try:
        os.link(path, backup)
    except OSError:  # Some file systems have no hard links.
        shutil.copy2(path, backup)


def _restore(path: str, backup: str) -> None:
    with suppress(FileNotFoundError):
        if backup:
            os.replace(backup, path)
        else:
            os.unlink(path)


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _holds(path: str, checksum: str) -> bool:
    """A file that holds anything else has not been written yet, or the user has changed it since."""
    try:
        return _checksum(read_file(path)) == checksum
    except JaxupError:
        return False


if __name__ == "__main__":
    sys.stdin.read()
    recover(Path(sys.argv[1]))
