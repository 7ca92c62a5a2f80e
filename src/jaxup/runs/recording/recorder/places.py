"""Whose code a file is: the project's, an installed distribution's, or Python's."""

from __future__ import annotations

import os
from functools import lru_cache
from types import FrameType

from .log import log

_OWN_FOLDER = os.path.dirname(os.path.realpath(__file__)) + os.sep
_STANDARD_LIBRARY = os.path.dirname(os.path.realpath(os.__file__)) + os.sep
_SITE_FOLDERS = ("site-packages", "dist-packages")

cells: dict[str, tuple[str, int]] = {}
"""The notebook and the cell's number, by the file name under which the cell was compiled."""


@lru_cache(maxsize=None)
def real_path(file: str) -> str:
    return os.path.realpath(file)


def site_folder(file: str) -> str | None:
    """The `site-packages` that holds a file."""
    for name in _SITE_FOLDERS:
        head, found, _ = file.rpartition(os.sep + name + os.sep)
        if found:
            return head + os.sep + name
    return None


def is_python_or_recorder(file: str) -> bool:
    if file.startswith("<"):
        return file not in cells
    return not site_folder(file) and real_path(file).startswith((_STANDARD_LIBRARY, _OWN_FOLDER))


@lru_cache(maxsize=None)
def project_path(file: str) -> str | None:
    """The path from the project's root, if the file is the project's own."""
    prefix = os.path.join(log.root, "")
    if file.startswith("<") or is_python_or_recorder(file):
        return None
    real = real_path(file)
    if not real.startswith(prefix) or site_folder(real[len(prefix) - 1 :]) or not os.path.isfile(real):
        return None
    return real[len(prefix) :].replace(os.sep, "/")


def place_of(file: str, line: int | None) -> tuple[str, int, int | None] | None:
    if file in cells:
        return cells[file][0], line or 1, cells[file][1]
    path = project_path(file)
    return (path, line or 1, None) if path else None


def innermost_place(frame: FrameType | None) -> tuple[str, int, int | None] | None:
    while frame:
        place = place_of(frame.f_code.co_filename, frame.f_lineno)
        # The first frame of a script that is run in instrumented form has not started.
        if place and frame.f_lasti > 0:
            return place
        frame = frame.f_back
    return None


@lru_cache(maxsize=None)
def distribution_of(file: str) -> str | None:
    """The name of the installed distribution that a file belongs to."""
    site = site_folder(file)
    if not site or not os.path.isdir(site):
        return None
    relative = file[len(site) + 1 :].replace(os.sep, "/")
    name = relative.partition("/")[0].partition(".")[0]
    folders = [entry for entry in os.listdir(site) if entry.endswith(".dist-info")]
    for folder in sorted(folders, key=lambda entry: not entry.lower().startswith(name.lower())):
        try:
            with open(os.path.join(site, folder, "RECORD"), "rb") as record:
                if b"\n" + os.fsencode(relative) + b"," in b"\n" + record.read():
                    name = folder.partition("-")[0]
                    break
        except OSError:
            continue
    name = name.lower().replace("_", "-").replace(".", "-")
    return "jax" if name == "jaxlib" else name


def class_names(cls: type) -> list[str]:
    return [f"{base.__module__}.{base.__qualname__}" for base in cls.__mro__[:-1]]
