"""Which of a library's names the user's modules pass on, with few of them parsed."""

from __future__ import annotations

import re

from jaxup.semantic.memo import memoized
from jaxup.semantic.model import SemanticModel
from jaxup.semantic.references import Reference, is_library
from jaxup.semantic.resolver import resolve_global

_DEFINITION = re.compile(rb"\n(?:def|class) (\w+)")
_MAY_BE_ASSIGNED = re.compile(rb"[\s\\)\]]*(?:=(?!=)|:[^\n]*=|,[\w\s,.*()\[\]\\]*=(?!=))")


class Reexports:
    """Remembers its answers, so one instance serves one run."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], tuple[Reference, ...]] = {}

    def behind(self, importer: SemanticModel, path: str, name: str) -> tuple[Reference, ...]:
        """What a global of the file at `path` may stand for in the libraries."""
        key = path, name
        if key not in self._known:
            self._known[key] = ()  # What a cycle of imports sees.
            module = importer.load(path)
            if module and self._may_be_alias(module, name):
                references = resolve_global(module, name).references
                self._known[key] = tuple(each for each in references if is_library(each.module))
        return self._known[key]

    def _may_be_alias(self, module: SemanticModel, name: str) -> bool:
        imports = [item for item in module.possible_imports if item.name in (name, "*")]
        for item in imports:
            reference = Reference(item.module, name) if item.name == "*" else Reference.bound_by(item)
            path, names = module.locate(reference) or ("", ())
            if is_library(item.module) or (names and self.behind(module, path, names[0])):
                return True
        code, word = module.code, name.encode()
        is_explained = word in _defined_names(module) or any(item.name == name for item in imports)
        ends = (offset + len(word) for offset in module.tree.offsets(name))
        return any(not is_explained or _MAY_BE_ASSIGNED.match(code, end) for end in ends)


@memoized()
def _defined_names(module: SemanticModel) -> set[bytes]:
    return set(_DEFINITION.findall(module.code))
