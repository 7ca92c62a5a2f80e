"""Turn requirements files and uv's sources into lines that uv can install."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from jaxup.errors import JaxupError
from jaxup.project.declarations import UNREADABLE, DeclaredRequirement, normalized, without_comments
from jaxup.project.pyproject import source_url
from jaxup.project.requirement_files import requirement_lines
from jaxup.project.text import parse_toml, read_text, shown, table_at
from jaxup.runs.builds import Build

_GPU_WHEELS = ("jax-releases", "libtpu")


def from_declared(declared: Iterable[DeclaredRequirement]) -> list[str]:
    """Of Poetry's alternatives for one distribution, the last is taken."""
    lines = {}
    for each in declared:
        if each.dialect == "poetry" and each.frozen == UNREADABLE:
            file = os.path.basename(each.path)
            raise JaxupError(f"{file}:{each.line}: the constraint on {each.name} is not valid")
        if not each.optional:
            lines[each.name if each.dialect == "poetry" else each.pep_508] = each.pep_508
    return list(lines.values())


def from_file(project: Build, path: Path) -> Iterator[str]:
    """Its requirements and index options. A constraint counts only for what the file also requires."""
    if not path.is_file():
        raise JaxupError(f"{shown(str(path))}: no such file")
    lines = [(without_comments(line.text), line) for line in requirement_lines(str(path))]
    required = {name_in(text) for text, line in lines if not line.is_constraint}
    for text, line in lines:
        if not text or (line.is_constraint and name_in(text) not in required):
            continue
        if not (text.startswith("-") and any(word in text for word in _GPU_WHEELS)):
            yield with_url(text, project.root)


def with_url(line: str, folder: Path) -> str:
    """`-e ../lib[test]` becomes a requirement on that folder's URL, with a name that stands for any."""
    text = re.sub(r"^(-e|--editable)[\s=]*", "", line)
    path, bracket, extras = text.partition("[")
    if (path.startswith((".", "/")) or ("/" in path and ":" not in path)) and (folder / path).is_dir():
        return f"local{bracket}{extras} @ {(folder / path).resolve().as_uri()}"
    return text


def name_in(line: str) -> str:
    return normalized(re.split(r"[^\w.-]", line, maxsplit=1)[0])


def uv_sources(project: Build) -> dict[str, str]:
    """The URLs that `[tool.uv.sources]` gives to requirements, in the project or in its workspace's root."""
    found = {}
    for root in reversed([project.root, *project.root.parents]):
        if not root.is_relative_to(project.tree.top):
            continue
        settings = table_at(_pyproject(project.tree.place_of(root)), "tool", "uv")
        if root != project.root and "workspace" not in settings:
            continue
        for pattern in _strings(table_at(settings, "workspace").get("members")):
            for member in [root, *root.glob(pattern)]:
                found[normalized(str(table_at(_pyproject(member), "project").get("name")))] = member.as_uri()
        for name, source in table_at(settings, "sources").items():
            if isinstance(source, dict) and (url := source_url(source, str(root))):
                found[normalized(name)] = url
    return found


def _pyproject(folder: Path) -> dict[str, Any]:
    path = str(folder / "pyproject.toml")
    return parse_toml(read_text(path), path)


def _strings(items: Any) -> Iterator[str]:
    return (item for item in (items if isinstance(items, list) else ()) if isinstance(item, str))
