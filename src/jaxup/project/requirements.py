"""Find the requirements that a project declares, in every kind of file that can hold them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from jaxup.project.declarations import (
    APPLICATION,
    OPTIONAL,
    PACKAGE,
    DeclaredRequirement,
    Group,
    Manifest,
    normalized,
)
from jaxup.project.pyproject import MAIN, Pyproject, keyed_requirements
from jaxup.project.text import listing, table_at
from jaxup.project.toml_strings import parse_placed

_MAIN_STEMS = ("requirements", "base", "common", "main", "prod", "production")
_INCLUDE = r"\s*(-[rc]|--requirement|--constraint)[\s=]*['\"]?([^\0]+?)['\"]?\s*(?:\s#.*)?$"


class Line(NamedTuple):
    manifest: Manifest
    start: int
    text: str
    is_constraint: bool


def declared_requirements(root: str, names: Collection[str] | None) -> list[DeclaredRequirement]:
    """The requirements in `root` on these distributions, or with None on any, weightiest first."""
    found: list[DeclaredRequirement] = []
    present = set(listing(root))
    for name, read in (
        ("pyproject.toml", _pyproject),
        ("setup.cfg", _setup_cfg),
        ("setup.py", _setup_py),
        ("Pipfile", _pipfile),
        ("environment.yml", _conda),
        ("environment.yaml", _conda),
    ):
        if name in present:
            found += read(Manifest(os.path.join(root, name), names))
    for path, rank in requirements_files(root):
        found += _requirements_file(path, names, Group(rank, path))
    # A file that several others include counts once, where it weighs most.
    unique: dict[tuple[str, int, str], DeclaredRequirement] = {}
    for each in sorted(found, key=lambda each: each.group.rank):
        unique.setdefault((os.path.realpath(each.path), each.start, each.condition), each)
    return list(unique.values())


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
            files.append((path, APPLICATION if is_main and not _is_compiled(path) else OPTIONAL))
    return files


def _is_compiled(path: str) -> bool:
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
            if text.lstrip().startswith("-") and (include := re.match(_INCLUDE, text)):
                included = os.path.join(os.path.dirname(path), include[2].replace("\\", "/"))
                pending.append((included, is_constraint or include[1].lstrip("-").startswith("c")))
            else:
                yield Line(manifest, start, text, is_constraint)


def _requirements_file(
    path: str, names: Collection[str] | None, group: Group
) -> Iterator[DeclaredRequirement]:
    for manifest, start, text, _ in requirement_lines(path, names):
        for each in manifest.requirement(start, text, group):
            yield each._replace(frozen="it is compiled from a .in file") if _is_compiled(each.path) else each


def _pyproject(manifest: Manifest) -> Iterator[DeclaredRequirement]:
    if not manifest.mentions_a_name() and "dynamic" not in manifest.text:
        return
    pyproject = Pyproject(manifest)
    for declared in pyproject.lists().values():
        yield from declared
    for path in pyproject.dynamic_files():
        yield from _requirements_file(path, manifest.names, MAIN)


def _pipfile(manifest: Manifest) -> Iterator[DeclaredRequirement]:
    if manifest.mentions_a_name():
        document = parse_placed(manifest.text, manifest.path)
        for key, rank in ("packages", APPLICATION), ("dev-packages", OPTIONAL):
            yield from keyed_requirements(manifest, table_at(document, key), Group(rank, f"Pipfile.{key}"))


def _setup_cfg(manifest: Manifest) -> Iterator[DeclaredRequirement]:
    # configparser gives no positions, and these are needed to edit the file.
    section, key = "", ""
    for start, line in manifest.lines(0, len(manifest.text)):
        if line.startswith("["):
            section, key = line[1:].partition("]")[0].strip(), ""
            continue
        if option := re.match(r"([\w.-]+)\s*[=:]", line):
            key, start, line = normalized(option[1]), start + option.end(), line[option.end() :]
        if (section, key) == ("options", "install-requires"):
            group = Group(PACKAGE, "setup.cfg")
        elif section == "options.extras_require":
            group = Group(OPTIONAL, f"setup.cfg.{key}")
        else:
            continue
        if line.strip().startswith("file:"):
            for name in line.partition(":")[2].split(","):
                path = os.path.join(os.path.dirname(manifest.path), name.strip())
                yield from _requirements_file(path, manifest.names, group)
        elif option:  # On the key's own line, semicolons part the requirements.
            for item in re.finditer(r"[^;]+", line.partition("#")[0]):
                yield from manifest.requirement(start + item.start(), item[0], group)
        else:
            yield from manifest.requirement(start, line, group)


def _setup_py(manifest: Manifest) -> Iterator[DeclaredRequirement]:
    if manifest.mentions_a_name():
        from jaxup.project.setup_py import read_setup_py

        yield from read_setup_py(manifest)


def _conda(manifest: Manifest) -> Iterator[DeclaredRequirement]:
    group = Group(APPLICATION, "conda")
    in_dependencies, pip_indent = False, None
    for start, line in manifest.lines(0, len(manifest.text)):
        item = re.match(r"(\s*)-\s+['\"]?(?:[\w/-]+::)?", line)
        if not item:
            in_dependencies = line.startswith("dependencies") if line[0].isalpha() else in_dependencies
        elif in_dependencies:
            indent, text = len(item[1]), line[item.end() :]
            in_pip = pip_indent is not None and indent > pip_indent
            if not in_pip:
                pip_indent = indent if re.match(r"pip\s*:", text) else None
            yield from manifest.requirement(start + item.end(), text, group, "pip" if in_pip else "conda")
