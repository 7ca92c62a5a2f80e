"""SciPy, imported by a project that left it to JAX to install, or by a module of JAX's that it uses."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from jaxup import catalog
from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.project.past import declares
from jaxup.rules.behaviour.sites import Site
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.imports import Import
from jaxup.semantic.module import SemanticModel

_SCIPY = "scipy"


def scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    library = catalog.library(behaviour.library)
    is_concerned = module.imports_from(_SCIPY) or any(map(_needs_scipy, module.imports_from(library.name)))
    for statement in module.statements if is_concerned else ():
        first = statement.imports[0].module
        if not first.startswith((_SCIPY, "jax.")):
            continue
        is_own = first.partition(".")[0] == _SCIPY
        if not is_own and not any(map(_needs_scipy, statement.imports)):
            continue
        uses_jax = module.imported.libraries or declares(module.path, library.name)
        if not uses_jax or declares(module.path, _SCIPY):
            return
        for binding in module.scopes.import_bindings(statement)[:1]:
            site = Site(module, binding.node, behaviour, target)
            if site and not module.guards.catches(binding.node, "ModuleNotFoundError", deliberate=True):
                # Another requirement may well bring it, so this is never certain.
                problem = site.problem(certain=False, symbol=_SCIPY)
                needs = "" if is_own else ", and this module imports it"
                yield problem._replace(message=problem.message + needs, topic=behaviour.name)
                return


@cache
def _needs_scipy(item: Import) -> bool:
    library = catalog.library("jax")
    entries = (library.entry(name) for name in (item.module, item.dotted))
    return any(entry and entry.needs.get(_SCIPY, 0) & library.newest for entry in entries)
