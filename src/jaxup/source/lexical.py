"""Telling code from strings and comments without parsing."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal

Region = Literal["code", "comment", "string", "long string"]

LONG_STRING = rb'"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""' + rb"|'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'''"
SHORT_STRING = rb'"[^"\\\n]*(?:\\(?:\r\n|.)[^"\\\n]*)*"' + rb"|'[^'\\\n]*(?:\\(?:\r\n|.)[^'\\\n]*)*'"
COMMENT = rb"#[^\r\n]*"
STRING_OR_COMMENT = re.compile(b"|".join((LONG_STRING, SHORT_STRING, COMMENT)), re.DOTALL)
ASCII_WORD = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_WORD_BYTES = frozenset({*ASCII_WORD, *range(128, 256)})


def occurrences(code: bytes, word: bytes, start: int = 0, end: int | None = None) -> Iterator[int]:
    """The offsets at which `word` stands whole."""
    size = len(word)
    position = code.find(word, start, end)
    while position >= 0:
        after = position + size
        if (after == len(code) or code[after] not in _WORD_BYTES) and (
            position == 0 or code[position - 1] not in _WORD_BYTES
        ):
            yield position
        position = code.find(word, after, end)


def line_start(code: bytes, offset: int, within: int | None = None) -> int:
    """`within` bounds how far back to look, which keeps many searches in one huge line linear."""
    earliest = 0 if within is None or within > offset else offset - within
    return code.rfind(b"\n", earliest, offset) + 1 or earliest


def line_end(code: bytes, offset: int) -> int:
    """The offset just past the line's terminator."""
    return code.find(b"\n", offset) + 1 or len(code)


class Regions:
    """Says what kind of text an offset lies in."""

    def __init__(self, code: bytes) -> None:
        self._code = code
        self._long_bounds = self._find_long_strings()

    def _find_long_strings(self) -> list[int]:
        """The start and end of each triple-quoted string, in one sorted list."""
        code = self._code
        bounds: list[int] = []
        position = 0
        double, single = code.find(b'"""'), code.find(b"'''")
        while double >= 0 or single >= 0:
            quotes = double if single < 0 or 0 <= double < single else single
            # The quotes open a string unless something earlier on their line holds them.
            token = self._token_over(quotes, max(position, line_start(code, quotes)))
            position = token.end() if token else quotes + 3
            if token and code.startswith((b'"""', b"'''"), token.start()):
                bounds += token.span()
            if 0 <= double < position:
                double = code.find(b'"""', position)
            if 0 <= single < position:
                single = code.find(b"'''", position)
        return bounds

    def _token_over(self, offset: int, start: int) -> re.Match[bytes] | None:
        for token in STRING_OR_COMMENT.finditer(self._code, start):
            if token.end() > offset:
                return token if token.start() <= offset else None
        return None

    def in_long_string(self, offset: int) -> bool:
        index = bisect_right(self._long_bounds, offset)
        return index % 2 == 1 and self._long_bounds[index - 1] != offset

    def at(self, offset: int) -> Region:
        """An f-string counts as code, since it may hold some. So does anything far into a long line."""
        code = self._code
        index = bisect_right(self._long_bounds, offset)
        if index % 2:
            return "code" if self._interpolates(self._long_bounds[index - 1]) else "long string"
        start = max(line_start(code, offset, 1001), self._long_bounds[index - 1] if index else 0)
        if offset - start > 1000 or not code[start:offset].translate(None, _PLAIN_BYTES):
            return "code"
        token = self._token_over(offset, start)
        if token is None or any(
            self._interpolates(earlier.start())
            for earlier in STRING_OR_COMMENT.finditer(code, start, token.end())
        ):
            return "code"
        return "comment" if code[token.start()] == ord("#") else "string"

    def _interpolates(self, quote: int) -> bool:
        prefix = self._code[max(quote - 2, 0) : quote].lower()
        return self._code[quote] != ord("#") and prefix.endswith((b"f", b"t", b"fr", b"tr"))


_PLAIN_BYTES = bytes(set(range(256)) - set(b"#\"'"))
