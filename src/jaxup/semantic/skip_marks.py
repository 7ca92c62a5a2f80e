"""The releases on which a test's marks let it run."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from jaxup.catalog.reach import EVERYWHERE, Reach
from jaxup.source.syntax import arguments, descendants, field, last_word

if TYPE_CHECKING:
    from jaxup.semantic.module import SemanticModel

_NAMED_MARK = rb"(?i)skip|need|require|only"


def not_skipped(module: SemanticModel, definition: Node) -> Reach:
    reach = EVERYWHERE
    for decorator in definition.named_children[:-1]:
        mark = decorator.named_children[0] if decorator.type == "decorator" else decorator
        if mark.type == "call":
            reach &= not_skipped_by(module, mark)
        elif re.search(_NAMED_MARK, mark.text or b""):
            for home, binding in module.definitions(mark):
                reach &= not_skipped_by(home, binding.value) if binding.value else EVERYWHERE
    return reach


def not_skipped_by(module: SemanticModel, marks: Node) -> Reach:
    reach = EVERYWHERE
    for call in descendants(marks, "call") if b"skip" in (marks.text or b"") else ():
        word = last_word(field(call, "function")).lower()
        if word in ("skipif", "skipunless") and (given := arguments(call)):
            condition = field(given[0], "value") if given[0].type == "keyword_argument" else given[0]
            reach &= module.conditions.truth(condition)[word == "skipif"]
    return reach
