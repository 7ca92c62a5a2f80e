"""A call with arguments that a release in the target rejects.

```python
jnp.clip(x, a_min=0.0)  # TypeError from JAX 0.10.0
jnp.clip(x, min=0.0)
```

This covers parameters that were removed or renamed, that became positional-only, keyword-only or required,
and those that are newer than the target's floor. Calls are followed through `functools.partial`, aliases and
the project's re-exports, and a `**dict` is read if its items are written out and never change.

Only a difference between releases is reported, so this is no type checker. A call is left alone if
`except TypeError` stands ready for it, or if the code inspects the signature first. A keyword that still
works but warns is reported as `deprecated`. A positional argument that goes to different parameters within
the target gets a warning, since no error would show it.

The fix renames a keyword or passes it by position, whichever works on all of the target.
"""

from __future__ import annotations

from collections.abc import Iterator

from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import Name
from jaxup.catalog.reach import Reach, releases_in
from jaxup.catalog.signatures import Signatures, may_have_changed, original_name, signatures
from jaxup.rules.rule import Diagnostic, Rule, TextTest
from jaxup.semantic.call_shapes import PARTIAL, Shape, is_plain_call, shape_after
from jaxup.semantic.uses import Use


def _watch(name: Name, first_written: int, target: Reach) -> TextTest | None:
    name = original_name(name)
    callee, releases = signatures(name) if may_have_changed(name) else None, releases_in(target, name.library)
    if callee is None or not callee.may_reject(releases):
        return None
    answers: dict[Shape | bool, bool] = {True: True, False: False}
    most, keywords = callee.safe_calls(releases)

    def may_be_at_fault(code: bytes, end: int) -> bool:
        if most and is_plain_call(code, end, most, keywords):
            return False
        shape = shape_after(code, end)
        if shape not in answers and isinstance(shape, tuple):
            answers[shape] = _is_suspect(callee, shape, releases)
        return answers[shape]

    return may_be_at_fault


def _is_suspect(callee: Signatures, shape: Shape, releases: Releases) -> bool:
    from jaxup.semantic.call_checks import CallCheck, stand_ins

    partial = shape[:1] == (PARTIAL,)
    verdict = CallCheck(callee, stand_ins(shape[partial:]), partial=partial)
    return bool((verdict.failing | verdict.warning) & releases) or any(verdict.shifts(releases))


def _check(use: Use, target: Reach) -> Iterator[Diagnostic]:
    name = original_name(use.name)
    callee = signatures(name) if use.form == "expression" and may_have_changed(name) else None
    if callee and callee.may_reject(releases_in(target, callee.library)):
        from jaxup.rules.call_faults import problems_of_call

        yield from problems_of_call(use, callee, target)


RULE = Rule("signature", __doc__, _watch, _check)
