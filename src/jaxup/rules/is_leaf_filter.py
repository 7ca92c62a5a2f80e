"""A tree map whose function assumes the type that `is_leaf` tests for.

```python
is_param = lambda x: isinstance(x, nnx.Param)
tree = {"scale": nnx.Param(2.0), "steps": 10}
jax.tree.map(lambda x: x.value, tree, is_leaf=is_param)  # AttributeError: the function gets 10 too
```

`is_leaf` only stops descent. The function still gets every other leaf, so it must test the type itself, or
you can use `jaxup.tree.map`, which does filter:

```python
jax.tree.map(lambda x: x.value if is_param(x) else x, tree, is_leaf=is_param)
jaxup.tree.map(lambda x: x.value, tree, where=nnx.Param)
```

Such code is right if all the leaves have that type. So the finding is a warning only where the source shows a
leaf of another type, and a note where it can't tell. Nothing is reported if the function tests its argument,
or if the source shows that the tree was built from that type.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from jaxup.catalog.changes.behaviours.programs import TREE_MAPS
from jaxup.rules.rule import Diagnostic, Rule, TextTest
from jaxup.semantic import hints

if TYPE_CHECKING:
    from jaxup.catalog.lookup import Name
    from jaxup.catalog.reach import Reach
    from jaxup.semantic.uses import Use

_FUNCTION = rb"\s*(?:lambda[^:]*:|(\w+)\s*,)"
_READS_PART = rb"\b%b(?:\[|\.(?!(?:shape|dtype|ndim|size|astype|reshape)\b))|(?:\*|len\(|= )%b\b"


def _may_filter(code: bytes, end: int) -> bool:
    if code.find(b"is_leaf", end, end + 2000) < 0:
        return False
    mapped, _, predicate = hints.call_text(code, end).rpartition(b"is_leaf")
    if not mapped or (b"is None" in predicate and b"isinstance" not in predicate):
        return False
    function = re.match(_FUNCTION, mapped)
    if function is None or function[1] is not None:
        return function is not None
    names = b"(?:%b)" % b"|".join(re.findall(rb"\w+", function[0]))
    return b"isinstance(" not in mapped and bool(re.search(_READS_PART % (names, names), mapped))


def _watch(name: Name, first_written: int, target: Reach) -> TextTest | None:
    return _may_filter if name.symbol in TREE_MAPS and not name.rest else None


def _check(use: Use, target: Reach) -> Iterator[Diagnostic]:
    if use.name.symbol in TREE_MAPS and use.call and _may_filter(use.module.code, use.node.end_byte):
        from jaxup.rules.leaf_filters import problem_of_map

        if use.reach & target and (problem := problem_of_map(use, use.call)):
            yield problem


RULE = Rule("is-leaf-filter", __doc__, _watch, _check)
