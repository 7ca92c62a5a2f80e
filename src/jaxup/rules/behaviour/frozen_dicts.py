"""The methods of a `FrozenDict`, called on what a Linen module's `init` returns."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from jaxup.catalog import classes
from jaxup.catalog.reach import Reach
from jaxup.fixes.placing import spell_at
from jaxup.fixes.plan import Declined, Remedy, not_fixed
from jaxup.rules.behaviour.change import Behaviour
from jaxup.rules.behaviour.site import Site, around, is_unpacked, predates
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.dataflow import value_of
from jaxup.semantic.inference import infer, is_jit
from jaxup.semantic.model import SemanticModel
from jaxup.source.document import Edit
from jaxup.source.syntax import (
    arguments,
    field,
    last_word,
    string_value,
    text,
)

_COPY_TAKES_BOTH = "0.7.0"


def _scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    for owner, call in _frozen_dict_calls(module):
        certain = _is_from_init(module, owner)
        is_likely = last_word(field(call, "function")) == "pop" and _pops_params(module, owner, call)
        is_likely = is_likely and bool(predates(module, behaviour, target))
        if (certain or is_likely) and (site := Site(module, field(call, "function"), behaviour, target)):
            yield site.diagnostic(_remedy(module, site, owner, call, target), certain=certain)


def _frozen_dict_calls(module: SemanticModel) -> Iterator[tuple[Node, Node]]:
    """The calls that a plain dict doesn't take, or answers otherwise."""
    calls = module.tree.method_calls
    yield from ((owner, call) for owner, call in calls("pop") if is_unpacked(call))
    yield from ((owner, call) for owner, call in calls("unfreeze") if not arguments(call))
    yield from ((owner, call) for owner, call in calls("copy") if arguments(call))


def _pops_params(module: SemanticModel, owner: Node, call: Node) -> bool:
    """In a file that freezes nothing itself."""
    is_of_params = list(map(string_value, arguments(call)[:1])) == ["params"]
    return (
        is_of_params and infer(module, owner) is None and not module.tree.has_identifier("freeze", "unfreeze")
    )


def _is_from_init(module: SemanticModel, node: Node) -> bool:
    node = value_of(module, node)
    if node.type == "subscript":
        return _is_from_init(module, field(node, "value"))
    if node.type != "call":
        return False
    method = value_of(module, field(node, "function"))
    if method.type == "call" and is_jit(module, method) and arguments(method):
        method = arguments(method)[0]
    if method.type != "attribute" or text(field(method, "attribute")) != "init":
        return False
    # An optimizer's `init` takes one argument, and no other `init` returns something with these methods.
    owner = infer(module, field(method, "object"))
    return owner.cls == classes.LINEN_MODULE if owner and owner.cls else len(arguments(node)) > 1


def _remedy(module: SemanticModel, site: Site, owner: Node, call: Node, target: Reach) -> Remedy | None:
    function = f"flax.core.{text(field(field(call, 'function'), 'attribute'))}"
    if function.endswith("copy") and (declined := site.needs_floor(_COPY_TAKES_BOTH)):
        return declined
    spelling, given = spell_at(function, module, call, target), arguments(call)
    if isinstance(spelling, Declined):
        return not_fixed(f"use `{function}`", spelling.advice, spelling.floor)
    if field(call, "arguments").type != "argument_list":
        return None
    joint = Edit(owner.end_byte, field(call, "arguments").start_byte + 1, ", " if given else "")
    edits = (*around(owner, f"{spelling.text}(", ""), joint)
    assumes = "" if _is_from_init(module, owner) else f"`{text(owner)}` holds a module's variables"
    return site.plan(
        f"use `{function}`, which takes both", *edits, assumes=assumes, additions=spelling.additions
    )


CHANGES = (
    Behaviour(
        "variables-are-dicts",
        "flax.linen.Module.init",
        "0.7.1",
        "a module's variables are a plain dict, not a `FrozenDict`",
        "use `flax.core.pop`, `flax.core.copy` and `flax.core.unfreeze`, which take both",
        "variables = nn.Dense(1).init(jax.random.PRNGKey(0), jnp.ones(2))\n"
        "names = sorted(variables.unfreeze()), sorted(variables.copy({'cache': {}}))\n"
        "rest, params = variables.pop('params')\nresult = names, sorted(rest), sorted(params)",
        errors=(r"'dict' object has no attribute 'unfreeze'",),
        check_module=_scan,
    ),
)
