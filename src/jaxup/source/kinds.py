"""Picks the readers for a file by its suffix. Each is imported only when its kind is met."""

from __future__ import annotations

import re
from collections.abc import Sequence

from jaxup.source.document import Document
from jaxup.source.text import python_text

NOTEBOOK_SUFFIX = ".ipynb"
MARKDOWN_SUFFIXES = (".md", ".markdown", ".qmd")
RST_SUFFIX = ".rst"
EMBEDDING_SUFFIXES = (NOTEBOOK_SUFFIX, *MARKDOWN_SUFFIXES, RST_SUFFIX)
# Twice as fast as `in` for so short a word.
_PROMPT = re.compile(b">>>")


def documents(path: str, data: bytes) -> Sequence[Document]:
    """The Python code in a file, with any doctests last. A file with an unknown suffix is a module."""
    name = path.lower()
    if name.endswith(EMBEDDING_SUFFIXES):
        return [document for document in _embedded(name, data) if document.code]
    module = python_text(data)
    if not _PROMPT.search(data):
        return (module,)
    from jaxup.source.doctests import ModuleDoctests

    doctests = ModuleDoctests(data)
    return (module, doctests) if doctests.code else (module,)


def _embedded(name: str, data: bytes) -> Sequence[Document]:
    from jaxup.source.embedded import Embedded

    if name.endswith(NOTEBOOK_SUFFIX):
        from jaxup.source.notebook import notebook_cells

        # Editors create a new notebook as an empty file.
        return [Embedded(data, notebook_cells)] if data and not data.isspace() else []
    from jaxup.source.doctests import page_doctests
    from jaxup.source.markdown import markdown_fences
    from jaxup.source.rst import rst_blocks

    code_blocks = rst_blocks if name.endswith(RST_SUFFIX) else markdown_fences
    return [Embedded(data, code_blocks), Embedded(data, page_doctests)]
