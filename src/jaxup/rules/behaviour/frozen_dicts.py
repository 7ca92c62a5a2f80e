"""The methods of a `FrozenDict`, called on what a Linen module's `init` returns."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from jaxup.catalog import classes
from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.fixes.placing import spell_at
from jaxup.fixes.plan import Declined, Remedy, not_fixed
from jaxup.rules.behaviour.sites import Site, around, is_unpacked, method_call
from jaxup.rules.rule import Diagnostic
from jaxup.semantic import hints
from jaxup.semantic.inference import is_jit
from jaxup.semantic.module import SemanticModel
from jaxup.semantic.shapes import value_of
from jaxup.source.document import Edit
from jaxup.source.lexical import line_end, line_start
from jaxup.source.syntax import arguments, field, text

_COPY_TAKES_BOTH = "0.7.0"
_METHOD = rb"\.(?:pop\(|unfreeze\(\)|copy\((?!\)))"


def scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    code = module.code
    for dot in re.finditer(_METHOD, code):
        start = dot.start()
        line = code[line_start(code, start) : line_end(code, start)]
        pops = dot[0].startswith(b".pop")
        if pops and not re.match(rb"\s*\(?[\w.]+, *[\w.]+\)? *=", line):
            continue
        is_of_params = pops and bool(re.search(rb"""pop\(["']params""", line))
        if not is_of_params and not any(
            b"init" in each for each in hints.origins(code, line.partition(b"= ")[2] or line, start)
        ):
            continue
        found = method_call(module, start)
        if found is None or (pops and not is_unpacked(found[1])):
            continue
        owner, call = found
        certain = _is_from_init(module, owner)
        is_likely = is_of_params and module.inference.of(owner) is None and b"reeze" not in code
        if (certain or is_likely) and (site := Site(module, field(call, "function"), behaviour, target)):
            yield site.problem(_remedy(module, site, owner, call, target), certain=certain)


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
    owner = module.inference.of(field(method, "object"))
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
