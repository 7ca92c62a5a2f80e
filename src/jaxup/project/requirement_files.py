"""Find and read pip's requirements files."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from jaxup.project.declarations import APPLICATION, OPTIONAL, DeclaredRequirement, Group
from jaxup.project.manifest import Manifest
from jaxup.project.text import listing

_MAIN_STEMS = ("requirements", "base", "common", "main", "prod", "production")
_INCLUDE = r"\s*(-[rc]|--requirement|--constraint)[\s=]*['\"]?([^\0]+?)['\"]?\s*(?:\s#.*)?$"


class Line(NamedTuple):
    manifest: Manifest
    start: int
    text: str
    is_constraint: bool


def requirements_files(root: str) -> list[tuple[str, int]]:
    """The project's requirements files, each with its rank."""
    folder = os.path.join(root, "requirements")
    paths = [os.path.join(root, name) for name in listing(root) if "requirements" in name.lower()]
    paths += [os.path.join(folder, name) for name in listing(folder)]
    files = []
    for path in paths:
        stem, suffix = os.path.splitext(path)
        if suffix in (".txt", ".in"):
            is_main = os.path.basename(stem).lower() in _MAIN_STEMS
            files.append((path, APPLICATION if is_main and not is_compiled(path) else OPTIONAL))
    return files


def is_compiled(path: str) -> bool:
    return path.endswith(".txt") and os.path.exists(path.removesuffix(".txt") + ".in")


def requirement_lines(path: str, names: Collection[str] | None = ()) -> Iterator[Line]:
    """The lines of a requirements file, and of those that it includes."""
    pending, seen = [(path, False)], set()
    while pending:
        path, is_constraint = pending.pop()
        if os.path.realpath(path) in seen:
            continue
        seen.add(os.path.realpath(path))
        manifest = Manifest(os.path.normpath(path), names)
        for start, text in manifest.lines(0, len(manifest.text)):
            if included := inclusion(text, os.path.dirname(path)):
                pending.append((included[0], is_constraint or included[1]))
            else:
                yield Line(manifest, start, text, is_constraint)


def inclusion(line: str, folder: str) -> tuple[str, bool] | None:
    """The file that `-r FILE` or `-c FILE` names, and whether it holds constraints."""
    include = re.match(_INCLUDE, line) if line.lstrip().startswith("-") else None
    if not include:
        return None
    name = include[2].replace("\\", "/").removeprefix("file:")
    return os.path.join(folder, name), include[1].lstrip("-").startswith("c")


def read_requirements_file(
    path: str, names: Collection[str] | None, group: Group, is_constraint: bool = False
) -> Iterator[DeclaredRequirement]:
    for line in requirement_lines(path, names):
        for each in line.manifest.requirement(line.start, line.text, group):
            yield each._replace(role="constraint") if is_constraint or line.is_constraint else each
