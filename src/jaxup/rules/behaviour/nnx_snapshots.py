"""The result of `nnx.state`, kept while the model changes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.change import Behaviour
from jaxup.rules.behaviour.site import Site, predates
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.dataflow import interface_name, reads_of_result
from jaxup.semantic.uses import Use
from jaxup.source.syntax import (
    ancestors,
    arguments,
    call_taking,
    dotted_text,
    field,
    is_field,
    last_word,
    outer,
)

_KEPT = r"best|snapshot|backup|saved|before|initial|prev|original|old_|_old"
_TRAINS = r"update$|step$|train"
_LOOPS = ("for_statement", "while_statement")


def _check(use: Use, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    module, call = use.module, use.call
    assignment = outer(call)[1] if call else None
    if call is None or assignment is None or assignment.type != "assignment" or not arguments(call):
        return
    model, reads = dotted_text(arguments(call)[0]), reads_of_result(module, call)
    last_read = max((read.start_byte for read in reads), default=0)
    mentions = [node for node in module.tree.identifiers(model.rpartition(".")[2]) if model]
    certain = any(
        call.end_byte <= node.start_byte < last_read and _is_written_through(node) for node in mentions
    )
    is_named_so = re.search(_KEPT, interface_name(module, field(assignment, "left")))
    is_kept = (is_named_so or _is_from_some_step(assignment)) and any(map(_may_be_trained, mentions))
    if not (certain or is_kept) or not (site := Site(module, call, behaviour, target)):
        return
    is_old = predates(module, behaviour, target)
    if is_old is not False or is_kept:
        remedy = site.wrap(call, "jax.tree.map", leading="lambda x: x, ", assumes="it is meant to be a copy")
        yield site.diagnostic(remedy, certain=certain and is_old is not False)


def _is_written_through(model: Node) -> bool:
    """`model.a.value = ...`, or `model.a[...] += ...`."""
    *chain, holder = _chain_from(model)
    is_variable = len(chain) > 2 and (chain[-1].type == "subscript" or last_word(chain[-1]) == "value")
    return is_variable and holder.type.endswith("assignment") and is_field(chain[-1], holder, "left")


def _chain_from(node: Node) -> list[Node]:
    """The node, each attribute and subscript around it, and what holds the last."""
    nodes = ancestors(node)
    return nodes[
        : next(i for i in range(1, len(nodes)) if nodes[i].type not in ("attribute", "subscript")) + 1
    ]


def _may_be_trained(model: Node) -> bool:
    taking = call_taking(_chain_from(model)[-2])
    return bool(taking and re.search(_TRAINS, last_word(field(taking[0], "function"))))


def _is_from_some_step(assignment: Node) -> bool:
    """`if better: kept = nnx.state(model)`, in a loop."""
    kinds = [node.type for node in ancestors(assignment)]
    return (
        any(kind in _LOOPS for kind in kinds[kinds.index("if_statement") :])
        if "if_statement" in kinds
        else False
    )


_LAYER = "layer = nnx.Linear(1, 1, rngs=nnx.Rngs(0))\n"

CHANGES = (
    Behaviour(
        "state-is-no-copy",
        "flax.nnx.state",
        "0.11.0",
        "`nnx.state` returns the model's own variables, not a copy",
        "copy it with `jax.tree.map(lambda x: x, ...)`",
        _LAYER + "saved = nnx.state(layer)\nlayer.bias.value += 1\nresult = saved['bias'].value",
        check_use=_check,
        names=("flax.nnx.state",),
    ),
)
