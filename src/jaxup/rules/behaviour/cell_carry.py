"""`initialize_carry`, called on the class of a recurrent cell."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from jaxup.catalog import classes
from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.parameters import parameters
from jaxup.catalog.reach import Reach
from jaxup.fixes.expressions import ANY_ORDER, ATOM, precedence, source_of
from jaxup.fixes.plan import Remedy
from jaxup.rules.behaviour.sites import Site, matches, method_call
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.calls import argument_at, bind
from jaxup.semantic.module import SemanticModel
from jaxup.semantic.side_effects import order_matters
from jaxup.source.document import Edit
from jaxup.source.syntax import arguments, children, field, text

_CELLS = tuple(f"flax.linen.{name}Cell" for name in ("LSTM", "OptimizedLSTM", "GRU", "ConvLSTM"))


def scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    for dot in matches(module, rb"\.initialize_carry\("):
        found = method_call(module, dot.start())
        cell = found and module.resolver.dotted(found[0])
        if found is None or cell not in _CELLS:
            continue
        given = arguments(found[1])
        passes_cell = given and (
            text(given[0]) == "self" or module.inference.surely(given[0], classes.LINEN_MODULE)
        )
        if not passes_cell and (site := Site(module, field(found[1], "function"), behaviour, target)):
            is_flat = cell != "flax.linen.ConvLSTMCell"
            remedy = site.needs_floor() or _on_a_cell(module, *found, site) if is_flat else None
            yield site.problem(remedy, symbol=f"{cell}.initialize_carry")


def _on_a_cell(module: SemanticModel, cell: Node, call: Node, site: Site) -> Remedy | None:
    """Without `parent=None`, a cell made inside a module would take the name of the next real one."""
    bound = bind([argument_at(node) for node in arguments(call)], parameters("rng,batch_dims,size,init_fn="))
    if not bound.fits or bound.unplaced:
        return None
    given = {name: argument.value for name, argument in bound.given.items()}
    key, batch, size = given["rng"], given["batch_dims"], given["size"]
    is_reordered = order_matters(module, [size, *filter(None, [given.get("init_fn")]), key, batch])
    assumes = "the carry is meant to be float32" + f" and {ANY_ORDER}" * is_reordered
    options = f", carry_init={source_of(given['init_fn'])}" if "init_fn" in given else ""
    if batch.type in ("tuple", "list"):
        leading = "".join(f"{source_of(item)}, " for item in children(batch))
    else:
        leading = f"*{source_of(batch)}, " if precedence(batch) == ATOM else f"*({source_of(batch)}), "
    # The last axis is that of the inputs' features, which the carry doesn't depend on.
    shape = f"({leading}1)" if leading else "(1,)"
    made = f"({source_of(size)}{options}, parent=None)"
    passed = field(call, "arguments")
    edits = (
        Edit(cell.end_byte, cell.end_byte, made),
        Edit(children(passed)[0].start_byte, children(passed)[-1].end_byte, f"{source_of(key)}, {shape}"),
    )
    return site.plan("call it on a cell of that size", *edits, assumes=assumes)
