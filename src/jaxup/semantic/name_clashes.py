"""What else may hold a module's global: a star import, a submodule, or a file that takes all its names."""

from __future__ import annotations

from jaxup.semantic.memo import memoized
from jaxup.semantic.model import SemanticModel
from jaxup.semantic.references import Reference


@memoized(False)
def is_starred_in(module: SemanticModel, name: str, dotted: str) -> bool:
    """Whether a star import from the project binds the name to anything but `dotted`."""
    places = (module.locate(Reference(star.item.module)) for star in module.symbols.imports_of("*"))
    sources = module.others(path for path, _ in filter(None, places))
    return any(_binds_otherwise(source, name, dotted) for source in sources)


def _binds_otherwise(module: SemanticModel, name: str, dotted: str) -> bool:
    return is_starred_in(module, name, dotted) or any(
        not binding.imported or Reference.bound_by(binding.imported).dotted != dotted
        for binding in module.symbols.bindings(name, module.symbols.module_scope)
    )


@memoized(None)
def clash_with(module: SemanticModel, package: str) -> str | None:
    """Why `import package` can't be added at the top of a module, if it can't."""
    if is_starred_in(module, package, package):
        return f"a star import binds `{package}`"
    if module.workspace.layout.submodule(module.path, package):
        return f"this package has a module `{package}`"
    graph = module.import_graph
    if graph is None or module.symbols.final("__all__"):
        return None
    for other in module.others(graph.importers(module.path, "*")):
        if _binds_otherwise(other, package, package) or clash_with(other, package):
            return f"a file that imports `*` from this one has its own `{package}`"
    return None
