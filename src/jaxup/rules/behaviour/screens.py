"""Text tests for the detectors that watch common functions. Most runs import no detector at all."""

from __future__ import annotations

import re
from functools import cache

from jaxup.catalog.changes.behaviours import Behaviour
from jaxup.catalog.changes.behaviours.arrays import BINARY, NEVER_TAKEN, STACKING
from jaxup.rules.rule import TextTest
from jaxup.semantic import hints
from jaxup.source.lexical import line_start

_pattern = cache(re.compile)
_OPENS_LIST = rb"\s*(?:\[|\([^()]*,)"


def text_test(symbol: str, behaviour: Behaviour) -> TextTest:
    if behaviour.detector != "list_arguments":
        return _TESTS.get(behaviour.detector, _is_called)
    if symbol in STACKING or symbol.endswith("einsum"):
        return _has_inner_list
    # Code that never worked is rare, so only the plainest form of it is looked for.
    if behaviour.name == NEVER_TAKEN:
        return _has_list_early if symbol in BINARY else _has_list_first
    return _may_have_list


def _is_called(code: bytes, end: int) -> bool:
    return code.startswith(b"(", end)


def _has_list_first(code: bytes, end: int) -> bool:
    may_open = code[end + 1 : end + 2] in b"[(\r\n "
    return may_open and bool(_pattern(rb"\(" + _OPENS_LIST).match(code, end))


def _has_list_early(code: bytes, end: int) -> bool:
    return bool(_pattern(rb"\((?:[^(),]*(?:\([^()]*\))?,)?" + _OPENS_LIST).match(code, end))


def _has_inner_list(code: bytes, end: int) -> bool:
    return bool(_pattern(rb"(?:,|(?<![\w\])])[\[(])" + _OPENS_LIST).search(hints.call_text(code, end)))


def _may_have_list(code: bytes, end: int) -> bool:
    given = hints.call_text(code, end)
    text = hints.last_binding(code, given, end) if given.replace(b"_", b"").isalnum() else given
    return text.lstrip().startswith((b"[", b"(")) or b", [" in text


def _may_hold_none(code: bytes, end: int) -> bool:
    start = _pattern(rb"\(\s*(?:[\[(]|None\b|(\w+)\s*[,)])").match(code, end)
    if start is None:
        return False
    if start[1] is None:
        is_near = code.find(b"None", end, end + 500) > 0
        return is_near and bool(_pattern(rb"(?:^|[\[(,])\s*None\b").search(hints.call_text(code, end)))
    assigned = code.rfind(start[1] + b" = [", 0, end)
    return assigned >= 0 and b"None" in hints.rest_of_expression(code, assigned)


def _may_meet_none(code: bytes, end: int) -> bool:
    start = _pattern(rb"\(\s*(?:lambda \w+,|[\w.]+,)").match(code, end)
    if start is None or b"is_leaf" in (call := hints.call_text(code, end)):
        return False
    if b"None" in call:
        return True
    first = _pattern(rb",\s*(\w+)\s*,\s*\w").search(call, max(call.find(b":"), 0))
    assigned = code.rfind(first[1] + b" = ", 0, end) if first else -1
    given = hints.rest_of_expression(code, assigned).partition(b" = ")[2] if assigned >= 0 else b""
    return given.startswith((b"{", b"[", b"(", b"dict(")) and b"None" in given


def _may_have_shapes(code: bytes, end: int) -> bool:
    shaped = _pattern(rb"(?:ones|zeros|array|stack|normal|uniform|full)\(")
    return any(map(shaped.search, hints.origins(code, hints.call_text(code, end), end)))


def _may_name_unknown_argument(code: bytes, end: int) -> bool:
    if code[end : end + 1] not in (b"(", b","):
        return False
    given = hints.call_text(code, end) or hints.rest_of_expression(code, end)
    if b"_arg" not in given:
        return False
    options = re.findall(rb"(?:static|donate)_arg(names|nums) *= *([\[(][^\])]*|[^,)]*)", given)
    header_start = _pattern(rb"def \w+(?=\()")
    if code[line_start(code, end) : end].lstrip().startswith(b"@"):
        definition = header_start.search(code, end)
    else:
        start = code.rfind(b"def %b(" % given.partition(b",")[0].strip(), 0, end)
        definition = header_start.match(code, start) if start >= 0 else None
    header = hints.call_text(code, definition.end()) if definition else b"*"
    words, count = set(re.findall(rb"\w+", header)), header.rstrip(b", \r\n").count(b",") + 1
    return bool(definition) and any(
        not words.issuperset(re.findall(rb"""["'](\w+)["']""", value))
        if kind == b"names"
        else any(int(number) >= count for number in re.findall(rb"\d+", value))
        for kind, value in options
    )


def _may_unwrap_next(code: bytes, end: int) -> bool:
    return code.startswith(b"):", end) and code.find(b".jaxpr", end, end + 300) > 0


_TESTS: dict[str, TextTest] = {
    "subscripts": lambda code, end: code.startswith(b"[", end),
    "closed_jaxprs": _may_unwrap_next,
    "none_in_array": _may_hold_none,
    "none_prefix": _may_meet_none,
    "linear_algebra": _may_have_shapes,
    "static_arguments": _may_name_unknown_argument,
}
