"""The result of `nnx.state`, kept while the model changes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.rules.behaviour.sites import Site, predates
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.flow import reads_of_result
from jaxup.semantic.uses import Use
from jaxup.source.syntax import arguments, field, outer, text

_KEPT = r"best|snapshot|backup|saved|before|initial|prev|original|old_|_old"


def check(use: Use, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    module, call = use.module, use.call
    assignment = outer(call)[1] if call else None
    if call is None or assignment is None or assignment.type != "assignment" or not arguments(call):
        return
    model, reads = re.escape(arguments(call)[0].text or b""), reads_of_result(module, call)
    between = module.code[call.end_byte : max((read.start_byte for read in reads), default=0)]
    writes = rb"(?m)^\s*%b\.[\w.\[\]'\"]+(?:\.value|\[[^\n]*\]) *[-+*/]?=[^=]" % model
    certain = bool(re.search(writes, between))
    may_train = re.search(rb"(?:update|step|train\w*)\([^\n]*\b%b\b" % model, module.code)
    is_kept = may_train and re.search(_KEPT, text(field(assignment, "left")))
    if not (certain or is_kept) or not (site := Site(module, call, behaviour, target)):
        return
    is_old = predates(module, behaviour, target)
    if is_old is not False or is_kept:
        remedy = site.wrap(call, "jax.tree.map", leading="lambda x: x, ", assumes="it is meant to be a copy")
        yield site.problem(remedy, certain=certain and is_old is not False)
