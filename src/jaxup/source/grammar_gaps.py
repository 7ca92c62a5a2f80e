"""Valid Python that tree-sitter's grammar rejects."""

from __future__ import annotations

import re

from jaxup.source.lexical import COMMENT, LONG_STRING, SHORT_STRING

_TOKEN = b"|".join(
    (
        LONG_STRING,
        SHORT_STRING,
        COMMENT,
        rb"(?P<generic>\b(?:def|class|type)[ \t]+\w+[ \t]*\[)",
        rb"\\\r?\n|[][(){}\r\n=,]|(?P<star>(?<=[\[,])[ ]*\*(?=[ ]*[(\[]))",
    )
)


def within_grammar(code: bytes) -> bytes:
    """The text with valid Python that tree-sitter rejects blanked out, and every offset kept.

    That is a line in brackets indented less than its block, a type parameter's default, and `x[*(a)]`.
    """
    blanked = bytearray(code)
    brackets: list[bytes] = []
    default_start = None
    for token in re.finditer(_TOKEN, code, re.DOTALL):
        word, start, end = token[0], token.start(), token.end()
        if brackets[-1:] == [b"generic"]:
            if word == b"=":
                default_start = start
            elif word in (b",", b"]") and default_start is not None:
                blanked[default_start:start] = b" " * (start - default_start)
                default_start = None
        if token["generic"]:
            brackets.append(b"generic")
        elif word in (b"(", b"[", b"{"):
            brackets.append(word)
        elif word in (b")", b"]", b"}"):
            del brackets[-1:]
        elif (brackets and word[:1] in b"#\\\r\n") or (token["star"] and brackets[-1:] == [b"["]):
            blanked[start:end] = b" " * (end - start)
    return bytes(blanked)
