"""Writing a library's name in a place where the code names none."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from jaxup.catalog.lookup import lookup
from jaxup.catalog.reach import Reach
from jaxup.fixes.importer import Spelling, spell
from jaxup.fixes.plan import Declined
from jaxup.semantic.bindings import always_runs_before
from jaxup.semantic.execution import when
from jaxup.semantic.references import Reference
from jaxup.semantic.uses import Use

if TYPE_CHECKING:
    from jaxup.semantic.module import SemanticModel


def spell_at(dotted: str, module: SemanticModel, place: Node, target: Reach) -> Spelling | Declined:
    """An import that it needs goes beside one that surely runs first, of the same package if there is one."""
    package = dotted.partition(".")[0]
    statements = sorted(module.statements, key=lambda each: not each.imports[0].module.startswith(package))
    name = lookup("jax")
    assert name is not None
    for statement in statements:
        if statement.keyword < place.start_byte and statement.imports[0].module != "__future__":
            for binding in module.scopes.import_bindings(statement):
                if always_runs_before(binding, place) and when(module, binding.node) != "never":
                    spans = [binding.span]
                    use = Use(module, "import", Reference("jax"), name, spans, place, place, binding=binding)
                    return spell(dotted, use, target)
    return Declined(f"it needs `import {package}`")
