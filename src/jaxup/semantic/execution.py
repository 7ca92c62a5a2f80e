"""Whether code runs at import, at a call or never."""

from __future__ import annotations

import itertools
import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from jaxup.findings import When
from jaxup.semantic.bindings import FUNCTIONS, scopes_around
from jaxup.source.syntax import ancestors, field, is_field

if TYPE_CHECKING:
    from jaxup.semantic.module import SemanticModel

_TYPE_CHECKING = rb"(not\s+)?\(?(?:\w+\.)?(?:TYPE_CHECKING|MYPY)\b\)?(?:\s+(and|or)\b|\Z)"
_RUN_AS_SCRIPT = rb"""\(?(?:__name__\s*==\s*["']__main__["']|["']__main__["']\s*==\s*__name__)"""


def annotation_around(nodes: list[Node]) -> int | None:
    """The index in a lineage of the whole annotation that holds its first node."""
    found = None
    for index, node in enumerate(nodes):
        if node.type == "type":
            found = index
        elif node.type in ("block", "call", "lambda"):
            break
    return found


def when(module: SemanticModel, node: Node) -> When:
    if module.is_stub:
        return "never"
    nodes = ancestors(node)
    annotation = annotation_around(nodes)
    if annotation is not None and not _is_evaluated(module, nodes[annotation:]):
        return "never"
    timing: When = "import"
    for child, parent in itertools.pairwise(nodes):
        kind = parent.type
        if kind in FUNCTIONS:
            if is_field(child, parent, "body"):
                timing = "call"
        elif kind in ("if_statement", "elif_clause") and not is_field(child, parent, "condition"):
            condition, taken = field(parent, "condition").text or b"", child.type == "block"
            if test := re.match(_TYPE_CHECKING, condition):
                negated, operator = test.groups()
                if taken != bool(negated) and operator != (b"and" if negated else b"or"):
                    return "never"
            elif taken and re.match(_RUN_AS_SCRIPT, condition):
                timing = "call"
    return timing


def _is_evaluated(module: SemanticModel, nodes: list[Node]) -> bool:
    holder = nodes[1].type
    if module.postpones_annotations or holder in ("type_alias_statement", "type_parameter"):
        return False
    return holder != "assignment" or scopes_around(nodes)[0].key[1] not in FUNCTIONS
