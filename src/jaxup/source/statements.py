"""Where logical lines and statements start, in text that may not parse."""

from __future__ import annotations

import re

from jaxup.source.lexical import COMMENT, LONG_STRING, SHORT_STRING

_OPEN_STRING = rb"""["'][^\n]*"""
_TOKEN = re.compile(
    b"|".join((LONG_STRING, SHORT_STRING, _OPEN_STRING, COMMENT, rb"\\\n|[][(){}\n]")), re.DOTALL
)
_CONTINUES = re.compile(rb"\s|(?:else|elif|except|finally)\b")


def logical_line_end(code: bytes, start: int) -> int:
    """The offset past the first line feed that no string, bracket or backslash holds."""
    depth = 0
    for token in _TOKEN.finditer(code, start):
        if token[0] in (b"(", b"[", b"{"):
            depth += 1
        elif token[0] in (b")", b"]", b"}"):
            depth -= 1
        elif token[0] == b"\n" and depth <= 0:
            return token.end()
    return len(code)


def statement_starts(code: bytes) -> set[int]:
    """The offsets of the lines that start a top-level statement or comment."""
    starts = set()
    position, decorated = 0, False
    while position < len(code):
        if not decorated and not _CONTINUES.match(code, position):
            starts.add(position)
        if not code.startswith(b"#", position):
            decorated = code.startswith(b"@", position)
        position = logical_line_end(code, position)
    return starts
