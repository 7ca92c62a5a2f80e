"""An object with `__jax_array__` that is handed straight to a jitted function."""

from __future__ import annotations

from collections.abc import Iterator

from jaxup.catalog import classes
from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.sites import Site, matches
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.flow import reads_of_result
from jaxup.semantic.inference import decorators
from jaxup.semantic.module import SemanticModel
from jaxup.source.syntax import ancestors, call_of, call_taking, field, text


def scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    if b"register_" in module.code:
        return
    for method in matches(module, rb"def __jax_array__\("):
        nodes = ancestors(module.outline.node_at(method.start()))
        owner = next((each for each in nodes if each.type == "class_definition"), None)
        # A base or a decorator may make it a pytree.
        if owner is None or owner.child_by_field_name("superclasses") or decorators(owner):
            continue
        name = text(field(owner, "name"))
        for made in matches(module, rf"{name}\((?<![\w.]{name}.)".encode()):
            word = module.outline.node_at(made.start())
            call = call_of(word) if word.type == "identifier" else None
            for read in reads_of_result(module, call) if call else ():
                taking = call_taking(read)
                is_passed = taking and module.inference.surely(field(taking[0], "function"), classes.JITTED)
                if (
                    is_passed
                    and b"static_arg" not in module.code
                    and (site := Site(module, read, behaviour, target))
                ):
                    yield site.problem(site.wrap(read, "jax.numpy.asarray"))
