"""Which names the files of a project take from one another."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from functools import cache

from jaxup.errors import JaxupError
from jaxup.project.workspace import Workspace
from jaxup.semantic.imports import possible_imports
from jaxup.source.files import read_file
from jaxup.source.kinds import documents
from jaxup.source.lexical import words_in

_PATCHED = re.compile(rb"""patch(?:\.setattr)?\(\s*["']([\w.]+)""")


class _Index:
    """What the files import, by the last part of a module's name."""

    def __init__(self) -> None:
        self.names: dict[tuple[str, str], list[str]] = defaultdict(list)
        """The files that import each name, or `*`, from a module."""
        self.holders: dict[str, list[tuple[str, str]]] = defaultdict(list)
        """The files that may hold the module itself, each with the word that stands for it there."""

    def add(self, path: str, code: bytes) -> None:
        held = {(word, word) for patched in _PATCHED.findall(code) for word in patched.decode().split(".")}
        for item in possible_imports(code):
            stem = item.module.rpartition(".")[2]
            if item.member:
                self.names[stem, item.member].append(path)
                held.add((item.member, item.name))
            else:
                held.update((word, word) for word in item.module.split("."))
                held.add((stem, item.name))
        for stem, word in held:
            self.holders[stem].append((path, word))


class ImportGraph:
    """Reads the whole project once, and matches modules by the last part of their names."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._index = _Index()
        self._indexed: set[str] = set()
        self._files_around = cache(self._index_files_around)
        self.is_imported_elsewhere = cache(self._is_imported_elsewhere)

    def _is_imported_elsewhere(self, path: str, name: str) -> bool:
        """Whether another file takes a name from this one. May give false positives."""
        folder, stem = os.path.dirname(path), os.path.splitext(os.path.basename(path))[0]
        if stem == "__init__":
            stem = os.path.basename(folder)
        index, others, word = (
            self._index,
            self._files_around(os.path.join(folder, "_")) - {path},
            name.encode(),
        )
        if not others.isdisjoint(index.names.get((stem, name), ())):
            return True
        for other in others.intersection(index.names.get((stem, "*"), ())):
            # A short file is there to pass names on, and whoever imports it may want this one.
            if any(len(code) < 2000 or word in words_in(code) for code in code_in(other)):
                return True
        return any(
            word in code and re.search(rb"""\b%b(?:\s*\.\s*|, *["'])%b\b""" % (holder.encode(), word), code)
            for other, holder in index.holders.get(stem, ())
            if other in others
            for code in code_in(other)
        )

    def _index_files_around(self, path: str) -> frozenset[str]:
        files = frozenset(self._workspace.files_around(path))
        for file in files - self._indexed:
            for code in code_in(file):
                self._index.add(file, code)
        self._indexed |= files
        return files


def code_in(path: str) -> list[bytes]:
    """The Python text in a file; none, if it can't be read."""
    try:
        return [document.code for document in documents(path, read_file(path))]
    except JaxupError:
        return []
