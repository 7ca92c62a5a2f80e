"""Deciding whether a text is Python, where tree-sitter and the running Python each know only part."""

from __future__ import annotations

import re
import symtable
import warnings

from tree_sitter import Node

from jaxup.source.lexical import COMMENT, LONG_STRING, SHORT_STRING
from jaxup.source.syntax import descendants, text

_TOKEN = b"|".join(
    (
        LONG_STRING,
        SHORT_STRING,
        COMMENT,
        rb"(?P<generic>\b(?:def|class|type)[ \t]+\w+[ \t]*\[)",
        rb"\\\r?\n|[][(){}\r\n=,]|(?P<star>(?<=[\[,])[ ]*\*(?=[ ]*[(\[]))",
    )
)
_NEWER_THAN_3_10 = (
    rb"""\b(?:def|class)[ \t]+\w+[ \t]*\[|^[ \t]*type[ \t]+\w|\bexcept[ \t]*\*|\bexcept\b[^:(]*,"""
    rb"""|\b(?:[ftFT][rR]?|[rR][ftFT])["']|[\[,:][ ]*\*[\w(]"""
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


def python_error(code: bytes) -> SyntaxError | None:
    """What the running Python says is wrong with the text."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # This parses, and is faster than `ast.parse`, which also builds an object for each node.
            symtable.symtable(code.decode(), "<source>", "exec")
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError, ValueError):
        return SyntaxError("too deeply nested for Python to parse")
    return None


def syntax_error(code: bytes, root: Node) -> str | None:
    """Why no Python from 3.8 on accepts the text that was parsed into `root`, if that is so."""
    error = python_error(code)
    if error is None:
        return None
    if not root.has_error and not _is_python_2(root):
        # tree-sitter is lenient, so it overrules Python only where the syntax may be too new for it.
        lines = code.split(b"\n")
        line = error.lineno or 1
        if not isinstance(error, IndentationError) and error.lineno:
            position = sum(len(before) + 1 for before in lines[: line - 1])
            statement = root.descendant_for_byte_range(position, position + len(lines[line - 1].rstrip()))
            while statement is not None and statement.parent is not None and statement.parent != root:
                statement = statement.parent
            if statement and re.search(_NEWER_THAN_3_10, code[slice(*statement.byte_range)], re.MULTILINE):
                return None
    where = f" at line {error.lineno}" if error.lineno else ""
    return f"syntax error{where}: {error.msg}"


def _is_python_2(root: Node) -> bool:
    return any(">>" not in text(node) for node in descendants(root, "print_statement", "exec_statement"))
