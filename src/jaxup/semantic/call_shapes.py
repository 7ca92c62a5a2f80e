"""A call's shape, read from its text before anything is parsed. Most calls need no closer look."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import TypeAlias

from jaxup.source.lexical import ASCII_WORD, COMMENT, LONG_STRING, SHORT_STRING, line_start

Shape: TypeAlias = tuple[bytes, ...]
"""For each argument: its keyword, `*`, `**`, or nothing if it is positional."""

PARTIAL = b","
"""Stands first in the shape of what follows a function that is itself an argument."""

_LONGEST_CALL = 20_000
_NAME_BYTES = ASCII_WORD + b"."
_ITEM, _OPENING, _CLOSING = 1, 2, 3


@cache
def _after_name() -> re.Pattern[bytes]:
    return re.compile(rb"[ \t)]*(?:(\()|(,)|[\r\n#;\\]|\Z|(?:if|else|or)\b)")


@cache
def _tokens() -> re.Pattern[bytes]:
    item = rb"[(,](?:[\s\\]+|#.*)*(\w+(?=\s*=(?!=))|\*\*\w*|\*|)"
    skipped = rb"lambda\b[\w\s,*]*:|for [\w ,]+? in\b|%b|(?s:%b|%b)" % (COMMENT, LONG_STRING, SHORT_STRING)
    return re.compile(rb"%b|([\[{])|([)\]}])|%b" % (item, skipped))


@cache
def _plain_call() -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    flat = rb"""[^()'"#]*"""
    return re.compile(rb"\(%b(?:\(%b\)%b)*\)" % (flat, flat, flat)), re.compile(rb"[(,\s](\w+)\s*=")


def is_plain_call(code: bytes, end: int, most: int, keywords: frozenset[bytes]) -> bool:
    """Whether a call starts here that surely has no more arguments, and no other keywords. This is fast."""
    whole, keyword = _plain_call()
    call = whole.match(code, end)
    if call is None or b"**" in (source := call[0]):
        return False
    named = keyword.findall(source) if b"=" in source else ()
    return source.count(b",") - len(named) < most and keywords.issuperset(named)


def shape_after(code: bytes, end: int) -> Shape | bool:
    """The shape of the call of a name that ends here; else whether only parsing can tell if it is called."""
    if code[end : end + 1] == b"(":
        return _shape(code, end, [])
    follows = _after_name().match(code, end)
    if follows is None:
        return False
    if follows[1]:
        return _shape(code, follows.end() - 1, [])
    before = code[line_start(code, end) : end]
    if not follows[2]:
        # A variable that is given the function may be called later.
        earlier = code[max(end - len(before) - 200, 0) : end - len(before)].rstrip()
        is_value = (
            b"=" in before or earlier.endswith((b"(", b"\\")) or before.split()[:1] in ([b"else"], [b"or"])
        )
        return is_value and (b")" not in follows[0] or _is_bare(before))
    if b"=" in before and b"(" not in before and b"," in before.partition(b"=")[0]:
        return True
    return _shape(code, follows.end() - 1, [PARTIAL]) if _is_first_argument(code, end) else False


def _is_bare(before: bytes) -> bool:
    """Whether the last parenthesis only groups, and is no call's."""
    return before.rpartition(b"(")[0].rstrip()[-1:] in (b"", b"=", b"(")


def _is_first_argument(code: bytes, end: int) -> bool:
    before = code[max(end - 300, 0) : end].rstrip(_NAME_BYTES).rstrip()
    return before.endswith(b"(") or b"#" in before.rpartition(b"\n")[2]


def _shape(code: bytes, start: int, shape: list[bytes]) -> Shape | bool:
    depth = len(shape)
    for token in _tokens().finditer(code, start, start + _LONGEST_CALL):
        kind = token.lastindex
        if kind == _ITEM:
            depth += code.startswith(b"(", token.start())
            if depth == 1 and ((item := token[1]) or not code.startswith(b")", token.end())):
                if item.startswith(b"**") and _may_be_display(code, item[2:]):
                    return True
                shape.append(b"**" if item.startswith(b"**") else item)
        elif kind == _OPENING:
            depth += 1
        elif kind == _CLOSING:
            depth -= 1
            if not depth:
                return tuple(shape)
    return True


def _may_be_display(code: bytes, name: bytes) -> bool:
    return name in (b"", b"dict") or _assignment_of_display(name).search(code) is not None


@lru_cache(maxsize=512)
def _assignment_of_display(name: bytes) -> re.Pattern[bytes]:
    return re.compile(name + rb"[ \t]*(?::[^=\n]*)?=[\s(\\]*(?:\w+ *= *)*(?:\{|dict\()")
