"""The cache folder, and the ways in which several runs share it."""

from __future__ import annotations

import hashlib
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

from jaxup import folders
from jaxup.errors import JaxupError


def cache_folder() -> Path:
    return Path(folders.cache_folder())


def private_folder(name: str) -> Path:
    """A part of the cache that only the user can read, as it may hold their secrets."""
    folder = cache_folder().resolve() / name
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder


def digest(text: str) -> str:
    """A short name for what was made from this text."""
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]


def mark_used(path: Path) -> None:
    """A cache that is shared or read-only may refuse, and then isn't this run's to prune."""
    with suppress(OSError):
        os.utime(path)


def is_long_unused(path: Path) -> bool:
    try:
        return path.stat().st_mtime < time.time() - folders.KEPT_SECONDS
    except OSError:
        return False


def lock_of(path: Path) -> BaseFileLock:
    return FileLock(f"{path}.lock")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other runs from changing `path`."""
    lock = lock_of(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except OSError as error:
        raise JaxupError(f"{path.parent}: cannot write there: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


def write_whole(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, since another run may be reading it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.write_bytes(content)
        draft.replace(path)


def replace_file(path: Path, content: bytes) -> None:
    """`write_whole`, with a failure as a `JaxupError`."""
    try:
        write_whole(path, content)
    except OSError as error:
        raise JaxupError(f"{path}: cannot write: {error.strerror}") from None
