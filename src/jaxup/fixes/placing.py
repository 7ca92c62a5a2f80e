"""Writing a library's name in a place where the code names none."""

from __future__ import annotations

from tree_sitter import Node

from jaxup.catalog.lookup import lookup
from jaxup.catalog.reach import Reach
from jaxup.fixes.importer import Spelling, spell
from jaxup.fixes.plan import Declined
from jaxup.semantic.bindings import always_runs_before
from jaxup.semantic.model import SemanticModel
from jaxup.semantic.references import Reference
from jaxup.semantic.uses import Use


def spell_at(dotted: str, module: SemanticModel, place: Node, target: Reach) -> Spelling | Declined:
    """An import that it needs goes beside one that surely runs first, of the same package if there is one."""
    package = dotted.partition(".")[0]
    name = lookup("jax")
    assert name is not None
    for is_same_package in (True, False):
        for binding in module.symbols.imports:
            if binding.node.start_byte >= place.start_byte:
                break
            is_wanted = (
                binding.item.module.startswith(package) == is_same_package
                and binding.item.module != "__future__"
            )
            if is_wanted and always_runs_before(binding, place) and module.when(binding.node) != "never":
                use = Use(
                    module, "import", Reference("jax"), name, [binding.span], place, place, binding=binding
                )
                return spell(dotted, use, target)
    return Declined(f"it needs `import {package}`")
