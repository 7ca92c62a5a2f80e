"""A mesh as a context manager."""

from __future__ import annotations

import re
from collections.abc import Iterator

from jaxup.catalog import classes
from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.sites import Site
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.module import SemanticModel
from jaxup.source.lexical import line_start
from jaxup.source.syntax import children, field, text

_WITH_MESH = rb"with [^\n]*[mM]esh"
_READS_OLD_CONTEXT = b"thread_resources"


def scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    for keyword in re.finditer(_WITH_MESH, module.code):
        is_statement = not module.code[line_start(module.code, keyword.start()) : keyword.start()].strip()
        if not is_statement or re.search(rb"(?:set|use|abstract)_mesh", keyword[0]):
            continue
        statement = module.outline.node_at(keyword.start()).parent
        if statement is None or statement.type != "with_statement":
            continue
        for item in children(children(statement)[0]):
            value = field(item, "value")
            mesh = children(value)[0] if value.type == "as_pattern" else value
            found = module.inference.of(mesh)
            is_certain = bool(found and found.certain and found.cls == classes.MESH)
            is_likely = found.cls == classes.MESH if found else text(mesh).endswith("mesh")
            if is_likely and (site := Site(module, mesh, behaviour, target)):
                if not is_certain:
                    yield site.problem(certain=False)._replace(topic=behaviour.name)
                elif mesh != value or _READS_OLD_CONTEXT in module.code:
                    yield site.problem()
                else:
                    assumes = "this runs outside `jit`, and nothing in the block reads `thread_resources`"
                    yield site.problem(site.wrap(mesh, "jax.set_mesh", assumes=assumes))
