"""Lines, words, strings and comments in raw text, for finding where Python stands and for editing it."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator

LONG_STRING = rb'"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""' + rb"|'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'''"
SHORT_STRING = rb'"[^"\\\n]*(?:\\(?:\r\n|.)[^"\\\n]*)*"' + rb"|'[^'\\\n]*(?:\\(?:\r\n|.)[^'\\\n]*)*'"
COMMENT = rb"#[^\r\n]*"
STRING_OR_COMMENT = re.compile(b"|".join((LONG_STRING, SHORT_STRING, COMMENT)), re.DOTALL)
_ASCII_WORD = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_WORD_BYTES = frozenset({*_ASCII_WORD, *range(128, 256)})


_WORDS_ONLY = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))


class WordIndex:
    """Finds the whole words of a text: the runs of characters that an identifier may have."""

    def __init__(self, code: bytes) -> None:
        # With a space on each side of every word, a search never stops inside a longer one.
        self._spaced = b" %b " % code.translate(_WORDS_ONLY)

    def words(self) -> set[bytes]:
        return set(self._spaced.split())

    def offsets(self, word: bytes, start: int = 0, end: int = sys.maxsize - 2) -> Iterator[int]:
        find, spaced = self._spaced.find, b" %b " % word
        offset = find(spaced, start, end + 2)
        while offset >= 0:
            yield offset
            offset = find(spaced, offset + 1, end + 2)


def line_start(code: bytes, offset: int) -> int:
    return code.rfind(b"\n", 0, offset) + 1


def line_end(code: bytes, offset: int) -> int:
    """The offset just past the line's terminator."""
    return code.find(b"\n", offset) + 1 or len(code)
