"""The user's other files, as far as one file's imports lead to them."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from jaxup.errors import JaxupError
from jaxup.project.layout import Layout
from jaxup.semantic.aliases import Offers, is_library
from jaxup.semantic.module import SemanticModel
from jaxup.semantic.references import Reference, Resolution
from jaxup.source.files import read_file
from jaxup.source.text import python_text

if TYPE_CHECKING:
    from jaxup.semantic.import_graph import Takers
    from jaxup.source.document import Document

_REMEMBERED_BYTES = 4_000_000


class Global(NamedTuple):
    """A top-level name of a project's file, and the attributes that were read from it."""

    path: str
    name: str
    rest: tuple[str, ...]


class Project:
    """Caches what it reads, so one instance serves a whole run."""

    def __init__(self, layout: Layout | None = None) -> None:
        self.layout = layout or Layout()
        self.offers = Offers(self)
        self.takers: Takers | None = None
        """Set for `fix`. Reading the whole project is too dear for `check`, which writes nothing."""
        self._recent: dict[str, SemanticModel] = {}
        self._recent_bytes = 0
        self._resolving: set[Global] = set()

    def module(self, path: str) -> SemanticModel | None:
        """None if the file can't be read. That is reported when it is checked itself."""
        if path in self._recent or not path.endswith(".py"):
            return self._recent.get(path)
        try:
            return self.module_of(path, python_text(read_file(path)))
        except JaxupError:
            return None

    def module_of(self, path: str, document: Document) -> SemanticModel:
        """The analysis of a file's own code, shared with the files that import it."""
        module = self._recent.pop(path, None)
        self._recent_bytes -= len(module.code) if module else 0
        if module is None or module.code != document.code:
            module = SemanticModel(path, document, self)
        while self._recent_bytes > _REMEMBERED_BYTES:
            self._recent_bytes -= len(self._recent.pop(next(iter(self._recent))).code)
        self._recent[path] = module
        self._recent_bytes += len(module.code)
        return module

    def global_behind(self, importer: str, reference: Reference) -> Global | None:
        if is_library(reference.module):
            return None
        path = self.layout.find(os.path.dirname(importer), reference.module)
        parts = (reference.member, *reference.attributes) if reference.member else reference.attributes
        while path and parts and (submodule := self.layout.submodule(path, parts[0])):
            path, parts = submodule, parts[1:]
        return Global(path, parts[0], parts[1:]) if path and parts else None

    def reexported(self, importer: str, reference: Reference) -> Resolution | None:
        """The library's names that a name in the project stands for."""
        found = self.global_behind(importer, reference)
        if found is None or found in self._resolving or not self.offers.named(found.path, found.name):
            return None
        module = self.module(found.path)
        if module is None:
            return None
        self._resolving.add(found)
        try:
            meaning = module.resolver.of_global(found.name)
        except JaxupError:
            return None  # That file's syntax error is reported when it is checked itself.
        finally:
            self._resolving.discard(found)
        if not any(is_library(behind.module) for behind in meaning.references):
            return None
        return Resolution(tuple(behind.then(*found.rest) for behind in meaning.references), meaning.certain)
