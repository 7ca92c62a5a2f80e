"""Which names the files of a project take from one another."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from jaxup.errors import JaxupError
from jaxup.project.files import SUFFIXES, find_files
from jaxup.project.layout import Layout
from jaxup.project.text import is_within
from jaxup.semantic.imports import scan_imports
from jaxup.source.files import read_file
from jaxup.source.kinds import documents
from jaxup.source.lexical import occurrences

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
        for statement in scan_imports(code):
            stem = statement.imports[0].module.rpartition(".")[2]
            for item in statement.imports:
                if item.member:
                    self.names[stem, item.member].append(path)
                    held.add((item.member, item.name))
                else:
                    held.update((word, word) for word in item.module.split("."))
                    held.add((item.module.rpartition(".")[2], item.name))
        for stem, word in held:
            self.holders[stem].append((path, word))


class Takers:
    """Errs towards yes: it goes by the text, and by the last part of a module's name."""

    def __init__(self, layout: Layout, paths: Sequence[str]) -> None:
        self._layout = layout
        self._paths = [os.path.abspath(path) for path in paths]
        self._index = _Index()
        self._indexed: set[str] = set()
        self._files_in = cache(self._read)
        self._places = cache(self._surroundings)

    def takes(self, path: str, name: str) -> bool:
        folder, stem = os.path.dirname(path), os.path.splitext(os.path.basename(path))[0]
        if stem == "__init__":
            stem = os.path.basename(folder)
        index, others, word = self._index, self._files_in(self._places(folder)) - {path}, name.encode()
        if not others.isdisjoint(index.names.get((stem, name), ())):
            return True
        for other in others.intersection(index.names.get((stem, "*"), ())):
            # A short file is there to pass names on, and whoever imports it may want this one.
            if any(len(code) < 2000 or any(occurrences(code, word)) for code in _codes(other)):
                return True
        return any(
            word in code and re.search(rb"""\b%b(?:\s*\.\s*|, *["'])%b\b""" % (holder.encode(), word), code)
            for other, holder in index.holders.get(stem, ())
            if other in others
            for code in _codes(other)
        )

    def codes_around(self, path: str) -> Iterator[bytes]:
        """The code of every file that may belong with this one. This reads them all."""
        for file in find_files(self._places(os.path.dirname(path)))[0]:
            yield from _codes(file.path)

    def _surroundings(self, folder: str) -> tuple[str, ...]:
        """The whole project. Outside one, the code around the file: that may be a home folder, so no more."""
        root = self._layout.root(folder)
        while (
            root
            and (above := self._layout.root(os.path.dirname(root)))
            and ".git" not in self._layout.listing(root)
        ):
            if above == root:
                break
            root = above
        if root:
            return root, *self._outside(root)
        top = self._layout.search_path(folder)[0]
        near = [os.path.join(top, name) for name in sorted(self._layout.listing(top))]
        near = [path for path in near if path.endswith(SUFFIXES) or self._holds_code(path)]
        return *near, *self._outside(top)

    def _outside(self, root: str) -> Iterator[str]:
        return (path for path in self._paths if not is_within(path, root))

    def _holds_code(self, folder: str) -> bool:
        return (
            any(name.endswith((".py", ".ipynb")) for name in self._layout.listing(folder))
            or folder in self._paths
        )

    def _read(self, places: tuple[str, ...]) -> frozenset[str]:
        """The files at these places, which are now in the index. Surroundings overlap, so it is shared."""
        files = frozenset(os.path.abspath(file.path) for file in find_files(places)[0])
        for path in files - self._indexed:
            for code in _codes(path):
                self._index.add(path, code)
        self._indexed |= files
        return files


def _codes(path: str) -> list[bytes]:
    try:
        return [document.code for document in documents(path, read_file(path))]
    except JaxupError:
        return []
