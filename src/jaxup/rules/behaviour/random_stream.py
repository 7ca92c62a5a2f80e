"""Random numbers, which changed for a whole project at once. It all works on the text, for speed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from jaxup import catalog
from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.reach import Reach
from jaxup.fixes.plan import Declined
from jaxup.rules.behaviour.sites import predates, statement_of
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.module import SemanticModel
from jaxup.source.lexical import line_end, line_start, occurrences

_SETTINGS = (b"threefry_partitionable", b"THREEFRY_PARTITIONABLE")
_NO_DRAW = (b"fold_in", b"key_data", b"key_impl", b"wrap_key_data", b"clone", b"default_prng_impl")
_SEEDS = (b"PRNGKey", b"key")
_CALL = re.compile(rb"\.(\w+)\(")
_MAY_RECORD = rb"assert.*(?:\[-?\d[\d.]*,|\.\d{3})"
_RECORDED = rb"assert.*\b%b\b.*(?:\[\s*-?\d[\d.]*\s*,|\d\.\d{3})"


def scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    code, library = module.code, catalog.library(behaviour.library)

    def problem(span: tuple[int, int], *, settles: bool = False) -> Diagnostic:
        remedy, message = Declined(behaviour.advice), statement_of(behaviour)
        return Diagnostic(
            "behaviour",
            "note",
            span,
            library,
            behaviour.symbol,
            message,
            0,
            "call",
            remedy,
            behaviour.name,
            settles,
        )

    # Only the variable can be set without JAX.
    for setting in _SETTINGS[not module.imported.libraries :]:
        if (offset := code.rfind(setting) if setting in code else -1) >= 0 and module.outline.regions.at(
            offset
        ) != "comment":
            yield problem((offset, offset + len(setting)), settles=True)
            return
    if (
        not (module.imported.libraries or module.implied)
        or b"random" not in code
        or module.is_part_of(library)
    ):
        return
    is_old = predates(module, behaviour, target)
    if is_old is False or not (is_old or (b"assert" in code and re.search(_MAY_RECORD, code))):
        return
    seed = None
    for name, span in _calls(module):
        is_draw = name not in _SEEDS
        is_affected = is_old or (is_draw and _is_compared_with_record(code, span))
        if is_affected and (is_draw or not seed) and module.outline.regions.at(span[0]) == "code":
            if is_draw:
                yield problem(span)
                return
            seed = span
    if seed:
        yield problem(seed)


def _calls(module: SemanticModel) -> Iterator[tuple[bytes, tuple[int, int]]]:
    """The functions of `jax.random` that make a key or draw from one, with the span of each call's name."""
    code = module.code
    meanings = {name: each[0] for name, each in module.imported.libraries.items()} | dict(module.implied)
    for variable, reference in meanings.items():
        if reference.module.partition(".")[0] != "jax":
            continue
        dotted, word = reference.dotted, variable.encode()
        if dotted in ("jax", "jax.random"):
            word += b".random" * (dotted == "jax")
            for start in occurrences(code, word):
                call = _CALL.match(code, start + len(word))
                if call and call[1] not in _NO_DRAW and code[start - 1 : start] != b".":
                    yield call[1], (start, call.end(1))
        elif (
            dotted.startswith("jax.random.") and (name := dotted.rpartition(".")[2].encode()) not in _NO_DRAW
        ):
            for start in occurrences(code, word):
                if code.startswith(b"(", start + len(word)) and code[start - 1 : start] != b".":
                    yield name, (start, start + len(word))


def _is_compared_with_record(code: bytes, span: tuple[int, int]) -> bool:
    """Whether the draw's line, or one of the next two, asserts that it equals written numbers."""
    start = line_start(code, span[0])
    lines = code[start : line_end(code, line_end(code, line_end(code, span[1])))]
    if b"assert" not in lines:
        return False
    variable, equals, _ = code[start : span[0]].partition(b" = ")
    subject = variable.strip() if equals else code[slice(*span)]
    return bool(re.search(_RECORDED % re.escape(subject), lines)) and b".shape" not in lines
