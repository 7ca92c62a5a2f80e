"""Which variables of a file may stand for a library's names, judged from the text alone."""

from __future__ import annotations

import os
import re
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from jaxup import catalog
from jaxup.semantic.imports import Import
from jaxup.semantic.references import Reference
from jaxup.source.lexical import line_start

if TYPE_CHECKING:
    from jaxup.semantic.module import SemanticModel
    from jaxup.semantic.project import Project

Table: TypeAlias = dict[str, tuple[Reference, ...]]

_ALIAS_VALUE = rb"""= [ (]*(?:getattr\(([\w.]+), ["'](\w+)|([A-Za-z_][\w.]*)(?= *[\r\n#]| if | or ))"""
_ALIAS_TARGET = rb" *(\w+) *(?::[^=]*)?"
_MAXIMUM_HOPS = 5


@cache
def is_library(module: str) -> bool:
    return catalog.owner(module.partition(".")[0]) is not None


@cache
def _bound(item: Import) -> tuple[Reference, ...]:
    return (Reference.bound_by(item),)


def add(table: Table, name: str, references: tuple[Reference, ...]) -> None:
    known = table.setdefault(name, references)
    if known != references:
        table[name] = tuple(dict.fromkeys(known + references))


class Imported:
    """A file's imports, in any scope, sorted by where they lead."""

    def __init__(self, module: SemanticModel) -> None:
        self.libraries: Table = {}
        self.project_names: list[tuple[Import, str]] = []
        """Each with the file that it is taken from."""
        self.project_modules: list[tuple[Import, str]] = []
        layout, folder = module.project.layout, os.path.dirname(module.path)
        for _, items in module.statements:
            for item in items:
                if is_library(item.module):
                    add(self.libraries, item.name, _bound(item))
                elif file := layout.find(folder, item.module):
                    submodule = layout.submodule(file, item.member) if item.member else file
                    (self.project_modules if submodule else self.project_names).append(
                        (item, submodule or file)
                    )
                elif item.member:
                    break


class Offers:
    """What each file of the project may offer to those that import it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._own = cache(self._read)
        self._tables: dict[str, Table] = {}

    def _read(self, path: str) -> tuple[Table, dict[str, list[tuple[str, str]]]]:
        """Its aliases of a library's names, and the file and name behind each of its other imports."""
        module = self._project.module(path)
        if module is None:
            return {}, {}
        forwarded: dict[str, list[tuple[str, str]]] = {}
        for item, file in module.imported.project_names:
            forwarded.setdefault(item.name, []).append((file, item.member or ""))
        table = {name: found for name, found in module.imported.libraries.items() if name != "*"}
        for value in re.finditer(_ALIAS_VALUE, module.code) if table else ():
            root, *attributes = (value[3] or value[1] + b"." + value[2]).decode().split(".")
            if root in table:
                line = module.code[line_start(module.code, value.start()) : value.start()]
                if target := re.fullmatch(_ALIAS_TARGET, line):
                    add(table, target[1].decode(), tuple(known.then(*attributes) for known in table[root]))
        return table, forwarded

    def named(self, path: str, name: str, hops: int = 0) -> tuple[Reference, ...]:
        table, forwarded = self._own(path)
        found = table.get(name, ())
        if hops < _MAXIMUM_HOPS:
            for file, member in forwarded.get(name, ()):
                found += self.named(file, member, hops + 1)
        return found or (self.all_of(path).get(name, ()) if "*" in forwarded else ())

    def all_of(self, path: str) -> Table:
        if path not in self._tables:
            table = self._tables[path] = {}  # What a cycle of star imports sees.
            own, forwarded = self._own(path)
            for file, _ in forwarded.get("*", ()):
                table.update(self.all_of(file))
            table.update({name: found for name in (*own, *forwarded) if (found := self.named(path, name))})
        return self._tables[path]
