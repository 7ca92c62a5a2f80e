"""Updating a fixed name where comments and docstrings mention it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from jaxup.semantic.model import SemanticModel
from jaxup.source.document import Edit
from jaxup.source.lexical import line_start
from jaxup.source.syntax import is_docstring


def mention_edits(module: SemanticModel, renames: Mapping[str, str]) -> Iterator[Edit]:
    """Only dotted names, since a bare word may be prose. Doctests are code, and are fixed as such."""
    dotted = sorted((old for old in renames if "." in old), key=len, reverse=True)
    if not dotted:
        return
    pattern = rf"(?<![\w./])(?:{'|'.join(map(re.escape, dotted))})(?!\w|\.html)"
    for mention in re.finditer(pattern.encode(), module.code):
        start = mention.start()
        line = module.code[line_start(module.code, start) : start].lstrip()
        if not line.startswith((b">>>", b"...")) and _is_prose(module, start):
            yield Edit(start, mention.end(), renames[mention[0].decode()])


def _is_prose(module: SemanticModel, offset: int) -> bool:
    node = module.tree.node_at(offset)
    if node.type == "comment":
        return module.code[node.start_byte] == ord("#")  # A cell that doesn't parse reads as a comment too.
    return node.type == "string_content" and node.parent is not None and is_docstring(node.parent)
