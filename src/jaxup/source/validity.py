"""Deciding whether a text is Python, where tree-sitter and the running Python each know only part."""

from __future__ import annotations

import re
import symtable
import warnings

from tree_sitter import Node

from jaxup.errors import JaxupError
from jaxup.source.syntax import ancestors, descendants, parse, text

_NEWER_THAN_3_10 = (
    rb"""\b(?:def|class)[ \t]+\w+[ \t]*\[|^[ \t]*type[ \t]+\w|\bexcept[ \t]*\*|\bexcept\b[^:(]*,"""
    rb"""|\b(?:[ftFT][rR]?|[rR][ftFT])["']|[\[,:][ ]*\*[\w(]"""
)


def validate(code: bytes, root: Node | None = None) -> None:
    """Raise unless all of the text is Python, also by the rules that tree-sitter is lax about."""
    error = _python_error(code)
    if error and not _may_be_newer_syntax(code, root or parse(code), error):
        where = f" at line {error.lineno}" if error.lineno else ""
        raise JaxupError(f"syntax error{where}: {error.msg}")


def _python_error(code: bytes) -> SyntaxError | None:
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


def _may_be_newer_syntax(code: bytes, root: Node, error: SyntaxError) -> bool:
    """tree-sitter is lenient, so it overrules Python only where the syntax may be too new for that."""
    if root.has_error or _is_python_2(root) or isinstance(error, IndentationError) or not error.lineno:
        return False
    lines = code.split(b"\n")
    start = sum(len(before) + 1 for before in lines[: error.lineno - 1])
    node = root.descendant_for_byte_range(start, start + len(lines[error.lineno - 1].rstrip())) or root
    statement = ancestors(node)[-2:][0]
    return bool(re.search(_NEWER_THAN_3_10, statement.text or b"", re.MULTILINE))


def _is_python_2(root: Node) -> bool:
    return any(">>" not in text(node) for node in descendants(root, "print_statement", "exec_statement"))
