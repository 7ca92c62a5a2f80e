"""Runs uv, which does all index access, so that the user's index settings apply."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jaxup.errors import JaxupError
from jaxup.project.text import parse_toml

INSTALL_HINT = "install jaxup with its `verify` extra"


class UvError(JaxupError):
    """uv ran and failed."""


class Unsatisfiable(UvError):
    """The index was reached, and has no versions that fit."""


class Published(NamedTuple):
    version: str
    uploaded: datetime | None
    """None where the index gives no dates."""
    url: str
    """Of a wheel if there is one, else of the source archive."""


@cache
def _executable() -> str:
    try:
        from uv import find_uv_bin

        return find_uv_bin()
    except (ImportError, FileNotFoundError):
        if found := shutil.which("uv"):
            return found
    raise JaxupError(f"uv is not installed: {INSTALL_HINT}")


def run(*arguments: str | Path, stdin: str = "", in_project: bool = False) -> str:
    """Return uv's output. Only with `in_project` do the current folder's own uv settings apply."""
    done = subprocess.run(
        [_executable(), "--color=never", "--no-progress", *arguments],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        cwd=None if in_project else Path.cwd().anchor,
    )
    if done.returncode:
        cause = " ".join(re.sub(r"(?s)^.*?(?:error:|\u00d7) |[\u2500-\u25ff]", " ", done.stderr).split())
        raise (Unsatisfiable if "No solution found" in cause else UvError)(cause)
    return done.stdout


def locate(requirement: str, *options: str) -> Published | None:
    """The release that uv picks for `requirement`, whatever Python it needs. Nothing is built."""
    command = ["pip", "compile", "-", "--no-deps", "--universal", "--format=pylock.toml"]
    try:
        lock = run(*command, "--python", sys.executable, "--python-version=3.99", *options, stdin=requirement)
    except Unsatisfiable:
        return None
    (package,) = parse_toml(lock, "pylock.toml")["packages"]
    file = package["wheels"][0] if package.get("wheels") else package["sdist"]
    return Published(package["version"], file.get("upload-time"), file.get("url") or file["path"])


def releases_from(name: str, specifier: str) -> Iterator[str]:
    """The final releases of `name` in `specifier` that are not yanked, oldest first."""
    after = ""
    while found := locate(name + specifier + after, "--resolution=lowest", "--prerelease=disallow"):
        yield found.version
        after = f",>{found.version}"


@cache
def installed_pythons() -> dict[int, str]:
    """One CPython for each minor version of 3: those that uv finds, then pyenv's."""
    found: dict[int, str] = {}
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for python in json.loads(run("python", "list", "--only-installed", "--output-format=json")):
        usual = python["implementation"] == "cpython" and python["variant"] == "default"
        # What a pyenv shim runs depends on the current folder.
        shim = Path(python["path"]).is_relative_to(pyenv / "shims")
        if usual and not shim and re.fullmatch(r"3\.\d+\.\d+", python["version"]):
            found.setdefault(python["version_parts"]["minor"], python["path"])
    for path in sorted(pyenv.glob("versions/*/bin/python")):
        if match := re.fullmatch(r"3\.(\d+)\.\d+", path.parents[1].name):
            found.setdefault(int(match[1]), str(path))
    found.setdefault(sys.version_info.minor, sys.executable)
    return found
