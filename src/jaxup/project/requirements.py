"""Find the requirements that a project declares, in every kind of file that can hold them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from jaxup.errors import JaxupError
from jaxup.project import conda, script_header
from jaxup.project.declarations import APPLICATION, INLINE, OPTIONAL, PYTHON, DeclaredRequirement, Group
from jaxup.project.install_commands import is_dockerfile, read_commands
from jaxup.project.manifest import Manifest, NotebookManifest
from jaxup.project.pyproject import Pyproject, keyed_requirements, pixi_requirements
from jaxup.project.requirement_files import read_requirements_file, requirements_files
from jaxup.project.setup_cfg import read_setup_cfg
from jaxup.project.text import decoded, listing, table_at
from jaxup.project.toml_strings import parse_placed, placed_strings
from jaxup.source.files import read_file

_VERSION = r"(\d+\.\d+(?:\.\d+)?)"
_PYTHON_FILES = {
    ".python-version": rf"(?m)^[ \t]*(?:c?python[-@]?)?{_VERSION}",
    "runtime.txt": rf"(?m)^python-{_VERSION}",
    ".tool-versions": rf"(?m)^python[ \t]+{_VERSION}",
    **dict.fromkeys(("mise.toml", ".mise.toml"), rf"""(?m)^python[ \t]*=[ \t]*["']{_VERSION}"""),
}
_ENVIRONMENT_FOLDERS = ("", "docker", "conda", "envs", "environments")


def declared_requirements(root: str, names: Collection[str] | None) -> list[DeclaredRequirement]:
    """The requirements in `root` on these distributions, or with None on any, weightiest first."""
    found: list[DeclaredRequirement] = []
    present = set(listing(root))
    for name, read in (
        ("pyproject.toml", _pyproject),
        ("setup.cfg", read_setup_cfg),
        ("setup.py", _setup_py),
        ("Pipfile", _pipfile),
        ("pixi.toml", _pixi),
        *((name, _python_file) for name in _PYTHON_FILES if PYTHON in (names or ())),
    ):
        if name in present:
            found += read(Manifest(os.path.join(root, name), names))
    for path, rank in requirements_files(root):
        found += read_requirements_file(path, names, Group(rank, path))
    if "constraints.txt" in present:
        path = os.path.join(root, "constraints.txt")
        found += read_requirements_file(path, names, Group(OPTIONAL, path), is_constraint=True)
    for folder in (each for each in _ENVIRONMENT_FOLDERS if not each or each in present):
        for name in listing(os.path.join(root, folder)):
            path = os.path.join(root, folder, name)
            if name.endswith(conda.SUFFIXES) and not name.startswith("."):
                found += conda.read_conda(Manifest(path, names))
            elif is_dockerfile(name):
                found += read_commands(Manifest(path, names), Group(APPLICATION, path), root)
    return _each_once(found)


def inline_requirements(
    paths: Iterable[str], root: str, names: Collection[str] | None, listed: Iterable[DeclaredRequirement] = ()
) -> list[DeclaredRequirement]:
    """`listed`, and then those in the scripts, notebooks, Dockerfiles and other lists among `paths`."""
    found = list(listed)
    for path in paths:
        name, group = os.path.basename(path).lower(), Group(INLINE, path)
        # `check` reports the source files that it can't read, and the others may be a test's data.
        with suppress(JaxupError):
            if name.endswith((".py", ".ipynb", ".sh")) or is_dockerfile(name):
                found += requirements_inside(path, read_file(path), root, names)
            elif name.endswith((".txt", ".in")) and "requirements" in name:
                found += read_requirements_file(path, names, group)
            elif name.endswith(conda.SUFFIXES) and re.search("env|conda", os.path.relpath(path, root)):
                found += (each._replace(group=group) for each in conda.read_conda(Manifest(path, names)))
    return _each_once(found)


def requirements_inside(
    path: str, data: bytes, root: str, names: Collection[str] | None
) -> list[DeclaredRequirement]:
    """What a script's header declares, or the commands in any other file install."""
    group = Group(INLINE, path)
    if path.endswith(".py"):
        if script_header.OPENING not in data:
            return []
        manifest = Manifest(path, names, decoded(data, path))
        manifest.is_strict = False
        return list(script_header.read_script_header(manifest, group))
    if not path.endswith(".ipynb"):
        return list(read_commands(Manifest(path, names, decoded(data, path)), group, root))
    if b" install" not in data and b"uv add" not in data:
        return []
    return list(read_commands(NotebookManifest(path, names, data), group, root))


def _each_once(found: Iterable[DeclaredRequirement]) -> list[DeclaredRequirement]:
    """A file that several others include counts once, where it weighs most."""
    unique: dict[tuple[str, int, str, str], DeclaredRequirement] = {}
    for each in sorted(found, key=lambda each: each.group.rank):
        unique.setdefault((os.path.realpath(each.path), each.entry.span[0], each.name, each.condition), each)
    return list(unique.values())


def _pyproject(manifest: Manifest) -> Iterator[DeclaredRequirement]:
    if not manifest.mentions_a_name() and "dynamic" not in manifest.text:
        return
    pyproject = Pyproject(manifest)
    yield from pyproject.requirements()
    for path, group in pyproject.dynamic_files():
        yield from read_requirements_file(path, manifest.names, group)


def _pipfile(manifest: Manifest) -> Iterator[DeclaredRequirement]:
    if manifest.mentions_a_name():
        document = parse_placed(manifest.text, manifest.path)
        for key, rank in ("packages", APPLICATION), ("dev-packages", OPTIONAL):
            yield from keyed_requirements(manifest, table_at(document, key), Group(rank, f"Pipfile.{key}"))
        for key in "python_version", "python_full_version":
            for python in placed_strings(table_at(document, "requires").get(key)):
                yield from manifest.version(PYTHON, python.span, Group(APPLICATION, "Pipfile.packages"))


def _pixi(manifest: Manifest) -> Iterator[DeclaredRequirement]:
    if manifest.mentions_a_name():
        yield from pixi_requirements(manifest, parse_placed(manifest.text, manifest.path))


def _setup_py(manifest: Manifest) -> Iterator[DeclaredRequirement]:
    if manifest.mentions_a_name():
        from jaxup.project.setup_py import read_setup_py

        yield from read_setup_py(manifest)


def _python_file(manifest: Manifest) -> Iterator[DeclaredRequirement]:
    """Where several versions are listed, the first is the one that runs."""
    if version := re.search(_PYTHON_FILES[os.path.basename(manifest.path)], manifest.text):
        yield from manifest.version(PYTHON, version.span(1), Group(APPLICATION, manifest.path))
