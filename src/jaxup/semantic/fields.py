"""The attributes that a class's methods set on `self`."""

from __future__ import annotations

from tree_sitter import Node

from jaxup.semantic.bindings import Scope
from jaxup.semantic.memo import memoized
from jaxup.semantic.model import SemanticModel
from jaxup.source.syntax import dotted_text, is_assigned_to, outer


@memoized()
def field_assignments(module: SemanticModel, cls: Scope, name: str) -> list[Node]:
    """Each `self.name = ...` or `self.name: ...` within a class."""
    return [
        outer(target)[1]
        for target in module.tree.attributes(name, cls.node)
        if is_assigned_to(target) and dotted_text(target) == f"self.{name}"
    ]
