"""Reading files within limits, and replacing them so that they are always whole."""

from __future__ import annotations

import os
import stat
from contextlib import suppress
from typing import BinaryIO

from jaxup.errors import JaxupError
from jaxup.source.kinds import NOTEBOOK_SUFFIX

MAX_NOTEBOOK_MB = 500
MAX_TEXT_MB = 50

_BINARY = getattr(os, "O_BINARY", 0)
# Without O_NONBLOCK, opening a named pipe waits for a writer.
_READ = os.O_RDONLY | _BINARY | getattr(os, "O_NONBLOCK", 0)


def read_file(path: str) -> bytes:
    """The bytes of a regular file. The error gives the cause alone, without the path."""
    try:
        descriptor = os.open(path, _READ)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise JaxupError("is not a regular file")
            _refuse_large(path, status.st_size)
            data = os.read(descriptor, status.st_size + 1)
            # Network file systems may return less than was asked for.
            while len(data) < status.st_size and (more := os.read(descriptor, status.st_size)):
                data += more
            return data
        finally:
            os.close(descriptor)
    except OSError as error:
        raise JaxupError(f"can't be read: {_cause(error)}") from None


def read_stream(stream: BinaryIO, path: str) -> bytes:
    """What a stream holds, within the limit of a file with that name."""
    data = bytearray()
    while chunk := stream.read(2**20):
        data += chunk
        _refuse_large(path, len(data))
    return bytes(data)


def _refuse_large(path: str, size: int) -> None:
    limit = MAX_NOTEBOOK_MB if path.lower().endswith(NOTEBOOK_SUFFIX) else MAX_TEXT_MB
    if size > limit * 1_000_000:
        raise JaxupError(f"is larger than the limit of {limit} MB")


def write_file(path: str, old: bytes | None, new: bytes) -> None:
    """Replace the file, which must still hold `old`, in one step. With `old` None, create it."""
    real = os.path.realpath(path)
    temporary = os.path.join(os.path.dirname(real), f".jaxup-{os.urandom(6).hex()}.tmp")
    try:
        status = None if old is None else os.stat(real)
        # Renaming needs no permission on the file itself, and root needs none at all.
        if status and not (status.st_mode & 0o222 and os.access(real, os.W_OK)):
            raise JaxupError("is read-only")
        descriptor, is_named = _create(temporary, 0o600 if status else 0o666)
        with open(descriptor, "wb") as file:
            file.write(new)
            file.flush()
            if status:
                _copy_permissions(real, status, descriptor)
            if (read_file(path) if os.path.exists(real) else None) != old:
                raise JaxupError("changed while jaxup was working on it, so it was left alone")
            if not is_named:
                # Any `src_dir_fd` makes Python call linkat, which can follow this link.
                os.link(f"/proc/self/fd/{descriptor}", temporary, src_dir_fd=descriptor)
        os.replace(temporary, real)
    except OSError as error:
        raise JaxupError(f"can't be written: {_cause(error)}") from None
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def _create(temporary: str, mode: int) -> tuple[int, bool]:
    """Open a new file, and say if it has its name yet. One with no name leaves nothing after a kill."""
    if hasattr(os, "O_TMPFILE") and os.path.isdir("/proc/self/fd"):
        with suppress(OSError):
            return os.open(os.path.dirname(temporary), os.O_TMPFILE | os.O_WRONLY, mode), False
    return os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, mode), True


def _copy_permissions(path: str, status: os.stat_result, descriptor: int) -> None:
    if not hasattr(os, "fchown"):
        return
    # Only root may give a file away, but a member may keep its group.
    for owner, group in (-1, status.st_gid), (status.st_uid, -1):
        with suppress(OSError):
            os.fchown(descriptor, owner, group)
    os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
    if hasattr(os, "listxattr"):
        with suppress(OSError):
            for name in os.listxattr(path):
                os.setxattr(descriptor, name, os.getxattr(path, name))


def _cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
