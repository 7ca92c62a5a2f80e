"""The source of the installed packages that lead to a library: their modules, and the faults in each."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from jaxup.deps.faults import Fault, Judge
from jaxup.deps.installed import Package, parents
from jaxup.deps.relevance import imported_names, library_packages, top_names
from jaxup.engine.parallel import map_in_order
from jaxup.errors import JaxupError
from jaxup.findings import Skipped
from jaxup.project.layout import Layout
from jaxup.report.progress import Progress
from jaxup.semantic.model import SemanticModel
from jaxup.source.files import read_file
from jaxup.source.text import python_text

_NOT_FOR_USERS = re.compile(
    r"(?:^|\.)(?:tests?|examples?|docs|benchmarks?|conftest|test_\w+|\w+_test)(?:\.|$)"
)
_MODULES_OF_A_LARGE_PACKAGE = 300


class Reading(NamedTuple):
    faults: Sequence[Fault] = ()
    imported: frozenset[str] = frozenset()
    error: str = ""


class _OwnPackage(Layout):
    """A file's imports are followed only within its own package, whatever project the environment lies in."""

    def __init__(self) -> None:
        super().__init__()
        self.homes: dict[str, tuple[str, str]] = {}
        """For the folder of each module: where its absolute imports start, and its top-level package."""

    def add(self, module: str, path: str) -> None:
        folder = os.path.dirname(path)
        if folder not in self.homes:
            start = folder
            for _ in range(module.count(".") + path.endswith("__init__.py")):
                start = os.path.dirname(start)
            self.homes[folder] = start, module.partition(".")[0]

    def _search_path(self, folder: str) -> tuple[str, ...]:
        return self.homes.get(folder, ())[:1]

    def _own_packages(self, folder: str) -> frozenset[str]:
        return frozenset(self.homes.get(folder, ())[1:])

    def _find(self, folder: str, module: str) -> str | None:
        is_own = module.partition(".")[0] in ("", *self._own_packages(folder))
        return super()._find(folder, module) if is_own else None


class _Lean(Project):
    """Only a package's `__init__` and a file that names a library are searched for re-exports and flags."""

    def module(self, path: str) -> SemanticModel | None:
        with suppress(JaxupError):
            data = read_file(path)
            if path.endswith("__init__.py") or any(name.encode() in data for name in library_packages()):
                return self.module_of(path, python_text(data))
        return None


class Reader:
    """Reads each file once, for one set of releases."""

    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.layout = _OwnPackage()
        self._project = _Lean(self.layout)
        self._modules: dict[str, SemanticModel | None] = {}
        self._readings: dict[str, Reading] = {}

    def module(self, path: str) -> SemanticModel | None:
        if path not in self._modules:
            self._modules[path] = None
            with suppress(JaxupError):
                self._modules[path] = SemanticModel(path, python_text(read_file(path)), self._project)
        return self._modules[path]

    def reading(self, path: str) -> Reading:
        if path not in self._readings:
            self._readings[path] = self._read(path)
        return self._readings[path]

    def read_all(self, paths: Sequence[str]) -> None:
        with Progress("Reading packages", len(paths)) as progress:
            self._readings.update(zip(paths, map_in_order(self._read, paths, progress.advance), strict=True))

    def _read(self, path: str) -> Reading:
        try:
            data = read_file(path)
            imported = frozenset(imported_names(data))
            if imported.isdisjoint(self.judge.watched) and b"jnp." not in data:
                return Reading((), imported)
            document = python_text(data)
            return Reading(self.judge.faults(self._project.module_of(path, document), document), imported)
        except JaxupError as error:
            # Slim images drop files that the record still lists.
            return Reading(error=str(error) if os.path.exists(path) else "")
        except Exception as error:
            # One odd file must not cost the user the rest of the run.
            return Reading(error=f"internal error ({error!r}); please report this")

    def skipped(self, paths: Iterable[str]) -> list[Skipped]:
        return [Skipped(path, error) for path in paths if (error := self.reading(path).error)]


class Sources:
    """Finds modules by name, as an import would."""

    def __init__(self, packages: Iterable[Package], reader: Reader) -> None:
        self.reader = reader
        self.owners: dict[str, Package] = {}
        self._built_on_jax = set(library_packages())
        for package in packages:
            if not library_packages().isdisjoint(package.requires):
                self._built_on_jax |= top_names(package)
            for name, path in package.modules.items():
                self.owners.setdefault(name, package)
                reader.layout.add(name, path)
        self._namespaces = {parent for name in self.owners for parent in parents(name)}

    def path(self, name: str) -> str:
        return self.owners[name].modules[name]

    def has(self, name: str) -> bool:
        """A namespace package counts, though it has no file."""
        return name in self.owners or name in self._namespaces

    def module(self, name: str) -> SemanticModel | None:
        return self.reader.module(self.path(name)) if name in self.owners else None

    def faults(self, name: str) -> Sequence[Fault]:
        return self.reader.reading(self.path(name)).faults

    def is_near_a_library(self, name: str) -> bool:
        """Most of a large package that only offers a JAX backend isn't, so its calls aren't followed."""
        if len(self.owners[name].modules) < _MODULES_OF_A_LARGE_PACKAGE:
            return True
        imported = self.reader.reading(self.path(name)).imported
        return name.partition(".")[0] in self._built_on_jax or not imported.isdisjoint(self._built_on_jax)

    def absolute(self, importer: str, module: str) -> str:
        name = module.lstrip(".")
        if name == module:
            return name
        levels = len(module) - len(name) - self.path(importer).endswith("__init__.py")
        base = importer.rsplit(".", levels)[0]
        return f"{base}.{name}" if name else base


def for_users(package: Package) -> dict[str, str]:
    """Its modules, without the tests and examples that it ships."""
    return {
        name: path
        for name, path in package.modules.items()
        if name in package.top_level or not _NOT_FOR_USERS.search(name)
    }
