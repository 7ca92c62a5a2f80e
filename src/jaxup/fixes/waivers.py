"""Dropping a template's assumption where the source shows that it holds."""

from __future__ import annotations

from tree_sitter import Node

from jaxup.catalog.changes.kinds import ArgumentKind
from jaxup.semantic.dataflow import value_of
from jaxup.semantic.model import SemanticModel
from jaxup.semantic.shapes import shape_of
from jaxup.source.syntax import last_word


def is_shown_to_be(module: SemanticModel, node: Node, kind: ArgumentKind) -> bool:
    value = value_of(module, node)
    if kind == "integer":
        return value.type == "integer"
    if kind == "dtype":
        return last_word(value) == "dtype"
    return bool(shape_of(module, node))
