"""A primitive that is recognised by a name that it no longer has."""

from __future__ import annotations

from collections.abc import Iterator

from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.change import Behaviour
from jaxup.rules.behaviour.site import Site, around
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.dataflow import value_of
from jaxup.semantic.model import SemanticModel
from jaxup.source.document import Edit
from jaxup.source.syntax import (
    children,
    field,
    identifiers_in,
    text,
)

_RENAMED = {"jax.jit": ("pjit", "jit"), "jax.custom_vjp": ("custom_vjp_call_jaxpr", "custom_vjp_call")}
_SEQUENCES = ("tuple", "list", "set")


def _scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    old, new = _RENAMED[behaviour.symbol]
    if any(module.tree.strings(new)):
        return
    for string in module.tree.strings(old):
        assert string.parent is not None
        operand = string.parent if string.parent.type in _SEQUENCES else string
        comparison = operand.parent
        if comparison is None or comparison.type != "comparison_operator" or len(children(comparison)) != 2:
            continue
        other = next(each for each in children(comparison) if each != operand)
        if "primitive" in identifiers_in(value_of(module, other)) and (
            site := Site(module, string, behaviour, target)
        ):
            operator, twin = field(comparison, "operators"), text(string).replace(old, new)
            edits = around(string, "", f", {twin}")
            if operand == string:
                if other.start_byte > string.start_byte or text(operator) not in ("==", "!="):
                    yield site.diagnostic()
                    continue
                test = Edit(*operator.byte_range, "in" if text(operator) == "==" else "not in")
                spaced = test._replace(start=other.end_byte, end=string.start_byte, text=f" {test.text} (")
                edits = (spaced, *around(string, "", f", {twin})"))
            assumes = (
                "" if old == "pjit" else "the code doesn't read the equation's `params`, which changed too"
            )
            yield site.diagnostic(site.plan(behaviour.advice, *edits, assumes=assumes))


_OWN_RULE = (
    "f = jax.custom_vjp(lambda x: x)\nf.defvjp(lambda x: (x, None), lambda _, g: (g,))\n"
    "result = jax.make_jaxpr(f)(1.0).eqns[0].primitive.name == '{}'"
)

CHANGES = (
    Behaviour(
        "jit-primitive-name",
        "jax.jit",
        "0.7.0",
        'the primitive of `jit` is named "jit", not "pjit"',
        "accept both names",
        "equation = jax.make_jaxpr(jax.jit(jnp.sin))(1.0).eqns[0]\n"
        "result = equation.primitive.name == 'pjit'",
        check_module=_scan,
    ),
    Behaviour(
        "custom-vjp-primitive-name",
        "jax.custom_vjp",
        "0.6.1",
        'the primitive of `custom_vjp` is named "custom_vjp_call", not "custom_vjp_call_jaxpr"',
        "accept both names",
        _OWN_RULE.format("custom_vjp_call_jaxpr"),
        check_module=_scan,
    ),
)
