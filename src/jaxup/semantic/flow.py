"""Where a value goes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from jaxup.semantic.bindings import binding_at
from jaxup.semantic.constants import reads_of
from jaxup.source.syntax import field, outer

if TYPE_CHECKING:
    from jaxup.semantic.module import SemanticModel


def reads_of_result(module: SemanticModel, expression: Node) -> list[Node]:
    """The reads of the variable that an expression is assigned to, or else the expression itself."""
    holder = outer(expression)[1]
    target = field(holder, "left") if holder.type == "assignment" else None
    binding = binding_at(target) if target and target.type == "identifier" else None
    return reads_of(module, binding) if binding else [expression]
