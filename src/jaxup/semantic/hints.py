"""Cheap looks at the text, to tell where parsing is worth its time. They may miss; they decide nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from jaxup.source.lexical import ASCII_WORD

if TYPE_CHECKING:
    from jaxup.semantic.module import SemanticModel

_BRACKETS = re.compile(rb"[()\[\]{}]")
_BRACKETS_AND_LINE_ENDS = re.compile(rb"[()\[\]{}\n]")
_VARIABLE = re.compile(rb"""(?<![\w."'])(?:self\.)?[A-Za-z_]\w*(?![\w"'=(])""")
_SIGN = re.compile(rb" = |: | in |=")
_LONGEST = 2000
_LONGEST_FUNCTION = 5000


def head(module: SemanticModel) -> bytes:
    """The text down to the end of the last import; for a page, which may leave its imports out, all of it."""
    if not module.is_importable:
        return module.code
    last = module.statements[-1] if module.statements else None
    return module.code[: last.keyword + last.imports[-1].span[1]] if last else b""


def call_text(code: bytes, end: int) -> bytes:
    """What stands between the parentheses that open at an offset; nothing, if none do."""
    return _until_closed(code, end + 1, _BRACKETS) if code[end : end + 1] == b"(" else b""


def rest_of_expression(code: bytes, start: int) -> bytes:
    """Up to the end of the line, or of the brackets around the offset."""
    return _until_closed(code, start, _BRACKETS_AND_LINE_ENDS)


def _until_closed(code: bytes, start: int, marks: re.Pattern[bytes]) -> bytes:
    depth = 0
    for mark in marks.finditer(code, start, start + _LONGEST):
        if mark[0] in b"([{":
            depth += 1
        elif not depth:
            return code[start : mark.start()]
        elif mark[0] != b"\n":
            depth -= 1
    return code[start : start + _LONGEST]


def receiver_text(code: bytes, dot: int) -> bytes:
    """The chain of names before a dot, with its calls and subscripts emptied: `a.b().c[]`."""
    start = max(dot - 300, 0)
    before, chain = code[start:dot], b""
    while True:
        before = before.rstrip() if chain.startswith(b".") or not chain else before
        stripped = before.rstrip(ASCII_WORD + b".")
        before, chain = stripped, before[len(stripped) :] + chain
        if chain[:1] not in b".([" or before[-1:] not in (b")", b"]"):
            return chain
        depth = 0
        for mark in reversed(list(_BRACKETS.finditer(before))):
            depth += 1 if mark[0] in b")]}" else -1
            if not depth:
                before, chain = before[: mark.start()], mark[0] + before[-1:] + chain
                break
        else:
            return chain
        if before[-1:] not in ASCII_WORD + b")]":
            return chain


def last_binding(code: bytes, variable: bytes, offset: int) -> bytes:
    """What the nearest assignment, annotation or loop above an offset gives a variable."""
    earliest = 0 if variable.startswith(b"self.") else max(offset - _LONGEST_FUNCTION, 0)
    found = code.rfind(variable, earliest, offset)
    while found >= 0:
        sign = _SIGN.match(code, found + len(variable))
        if sign and (found == 0 or _starts_target(code, found, sign[0])):
            return rest_of_expression(code, sign.end())
        found = code.rfind(variable, earliest, found)
    start = _top_level_values(code).get(variable, offset)
    return rest_of_expression(code, start) if start < offset else b""


@lru_cache(maxsize=1)
def _top_level_values(code: bytes) -> dict[bytes, int]:
    return {assignment[1]: assignment.end() for assignment in re.finditer(rb"\n(\w+) = ", code)}


def _starts_target(code: bytes, offset: int, sign: bytes) -> bool:
    if sign == b" in ":
        return code.endswith(b"for ", 0, offset)
    if sign == b"=":
        return code[offset - 1] == ord("\n") or code.endswith((b"  ", b"\t"), 0, offset)
    return code[offset - 1] not in ASCII_WORD + b"."


def origins(code: bytes, expression: bytes, offset: int, depth: int = 2) -> Iterator[bytes]:
    """An expression, and then what its variables were last given, and so on."""
    yield expression
    seen: set[bytes] = set()
    pending = [expression]
    for _ in range(depth):
        variables = [each for text in pending for each in _VARIABLE.findall(text)[:6] if each not in seen]
        seen.update(variables)
        pending = []
        for variable in dict.fromkeys(variables):
            if given := last_binding(code, variable, offset):
                pending.append(given)
                yield given
