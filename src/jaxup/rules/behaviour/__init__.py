"""Code that keeps its spelling, but raises or gives another result on a release in the target.

```python
jnp.hstack([[0.0], edges])  # TypeError from JAX 0.10.0
jnp.hstack([jnp.asarray([0.0]), edges])
```

A change is reported only where the source shows that the code is affected, and the message gives the way back
to the old result. The finding is an error if the source makes that certain, a warning if the target's
releases only warn, and otherwise a note.

Some changes matter only to code that was written before them, such as the new random numbers of JAX 0.5.0.
Those are judged by whether the target, the declared floor or the lock file reaches back before the change. A
change that concerns a whole project is reported once, at its first place.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from jaxup import catalog
from jaxup.catalog.changes.behaviours import BEHAVIOURS, Behaviour
from jaxup.catalog.reach import Reach, releases_in
from jaxup.rules.behaviour.screens import text_test
from jaxup.rules.rule import Diagnostic, Rule, TextTest

if TYPE_CHECKING:
    from jaxup.catalog.lookup import Name
    from jaxup.semantic.module import SemanticModel
    from jaxup.semantic.uses import Use


@cache
def _detector(name: str) -> ModuleType:
    """It has `scan(module, behaviour, target)`, or else `check(use, behaviour, target)`."""
    return import_module(f"{__name__}.{name}")


@cache
def _in_force(target: Reach) -> Mapping[str, list[Behaviour]]:
    """The changes that the target reaches, by the function that they watch; under "", those that search."""
    libraries = {library.name: library for library in catalog.libraries()}
    found: dict[str, list[Behaviour]] = {"": []}
    for behaviour in BEHAVIOURS:
        library = libraries.get(behaviour.library)
        start = behaviour.warns or behaviour.first
        if behaviour.detector and library and library.since(start) & releases_in(target, library):
            for name in behaviour.names or ("",):
                found.setdefault(name, []).append(behaviour)
    return found


def _watch(name: Name, first_written: int, target: Reach) -> TextTest | None:
    behaviours = () if name.rest else _in_force(target).get(name.symbol, ())
    if not behaviours:
        return None
    tests = [text_test(name.symbol, each) for each in behaviours]

    def may_be_affected(code: bytes, end: int) -> bool:
        if code[end : end + 1] in b"\r\n":  # It may get another name here.
            return b" = " in code[code.rfind(b"\n", 0, end) + 1 : end]
        return tests[0](code, end) or (len(tests) > 1 and any(test(code, end) for test in tests[1:]))

    return may_be_affected


def _check(use: Use, target: Reach) -> Iterator[Diagnostic]:
    if use.form == "expression" and use.certain and use.place == use.node and not use.name.rest:
        for behaviour in _in_force(target).get(use.name.symbol, ()):
            if text_test(use.name.symbol, behaviour)(use.module.code, use.node.end_byte):
                yield from _detector(behaviour.detector).check(use, behaviour, use.reference.reach & target)


@cache
def _members_pattern() -> re.Pattern[bytes]:
    """One search finds all the words that start with a dot."""
    words = sorted({word[1:] for each in BEHAVIOURS for word in each.words if word.startswith(b".")})
    return re.compile(rb"\.(?:%b)" % b"|".join(map(re.escape, words)))


@cache
def _searches(target: Reach, packages: frozenset[str]) -> list[tuple[Behaviour, list[bytes], list[bytes]]]:
    """The changes to search for in a file that uses these packages, each with its members and other words."""
    return [
        (each, members, [word for word in each.words if word not in members])
        for each in _in_force(target)[""]
        if not each.words or (packages and each.symbol.startswith(("jax", *packages)))
        for members in [[word for word in each.words if word.startswith(b".")]]
    ]


def _scan(module: SemanticModel, target: Reach) -> Iterator[Diagnostic]:
    references = [*(each[0] for each in module.imported.libraries.values()), *module.implied.values()]
    packages = frozenset([reference.module.partition(".")[0] for reference in references])
    present = set(_members_pattern().findall(module.code)) if packages else set()
    for behaviour, members, words in _searches(target, packages):
        if (
            not behaviour.words
            or not present.isdisjoint(members)
            or any(map(module.code.__contains__, words))
        ):
            yield from _detector(behaviour.detector).scan(module, behaviour, target)


RULE = Rule("behaviour", __doc__, _watch, _check, _scan)
