"""A primitive that is recognised by a name that it no longer has."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from jaxup.catalog.reach import Reach
from jaxup.fixes.plan import not_fixed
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
    string_value,
    text,
)

_RENAMED = {"jax.jit": ("pjit", "jit"), "jax.custom_vjp": ("custom_vjp_call_jaxpr", "custom_vjp_call")}
_SEQUENCES = ("tuple", "list", "set")


def _scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    old, new = _RENAMED[behaviour.symbol]
    if any(module.tree.strings(new)):
        return
    tests = [string for string in module.tree.strings(old) if _compared_with(module, string)]
    assumes = "" if old == "pjit" else "the code doesn't read the equation's `params`, which changed too"
    # Once the file has the new name it isn't reported, so every mention of the old one must be mended.
    is_whole = bool(tests) and all(
        _edits(each, string, new)
        for each in (module, *module.others_with(old, f"[\"']{old}[\"']"))
        if not any(each.tree.strings(new))
        for string in each.tree.strings(old)
    )
    for string in tests:
        if site := Site(module, string, behaviour, target):
            remedy = site.plan(behaviour.advice, *_edits(module, string, new), assumes=assumes)
            obstacle = f'"{old}" also stands where it can\'t be mended'
            yield site.diagnostic(remedy if is_whole else not_fixed(behaviour.advice, obstacle))


def _compared_with(module: SemanticModel, string: Node) -> Node | None:
    """The name of a primitive that a string, or a sequence that holds it, is compared with."""
    assert string.parent is not None
    operand = string.parent if string.parent.type in _SEQUENCES else string
    comparison = operand.parent
    if comparison is None or comparison.type != "comparison_operator" or len(children(comparison)) != 2:
        return None
    other = next(each for each in children(comparison) if each != operand)
    return other if "primitive" in identifiers_in(value_of(module, other)) else None


def _edits(module: SemanticModel, string: Node, new: str) -> tuple[Edit, ...]:
    """Those that make a comparison accept the new name too; none, if it has no such form."""
    other, holder = _compared_with(module, string), string.parent
    if other is None or holder is None:
        return ()
    twin = text(string).replace(string_value(string) or "", new)
    if holder.type in _SEQUENCES:
        return around(string, "", f", {twin}")
    test = {"==": "in", "!=": "not in"}.get(text(field(holder, "operators")))
    if test is None or other.start_byte > string.start_byte:
        return ()
    return Edit(other.end_byte, string.start_byte, f" {test} ("), *around(string, "", f", {twin})")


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
