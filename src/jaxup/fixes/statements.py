"""Deleting and inserting whole statements, with the text around them kept valid."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from tree_sitter import Node

from jaxup.fixes.expressions import own_indent
from jaxup.source.document import Edit
from jaxup.source.lexical import line_end, line_start
from jaxup.source.syntax import children, descendants, text

_SEPARATOR_AFTER = re.compile(rb"[ \t]*;[ \t]*(?=[^\s#])")
_SEPARATOR_BEFORE = re.compile(rb"[ \t]*;(?:[ \t]|\\\r?\n)*\Z")
_PRAGMA = re.compile(r"#\s*(?:noqa|type:|pylint:|pyright:|pytype:|pragma|isort:|jaxup:|ruff:)", re.IGNORECASE)


def indentation(code: bytes, node: Node) -> str | None:
    """What stands before a statement on its logical line, if only white space does."""
    is_continued = code.endswith((b"\\\n", b"\\\r\n"), 0, line_start(code, node.start_byte))
    return None if is_continued else own_indent(code, node)


def separator(code: bytes, node: Node) -> str:
    """What to put between simple statements that stand where this one does."""
    indent = indentation(code, node)
    return "; " if indent is None else f"\n{indent}"


def insert_before(code: bytes, node: Node, statement: str) -> Edit:
    return Edit(node.start_byte, node.start_byte, statement + separator(code, node))


def insert_after(code: bytes, node: Node, statement: str) -> Edit:
    """On a line of its own where it can, so that a trailing comment stays with its statement."""
    indent = indentation(code, node)
    rest = code[node.end_byte : line_end(code, node.end_byte)].rstrip(b"\r\n")
    if indent is None or rest.strip()[:1] not in (b"", b"#"):
        return Edit(node.end_byte, node.end_byte, f"; {statement}")
    return Edit(node.end_byte + len(rest), node.end_byte + len(rest), f"\n{indent}{statement}")


def delete(code: bytes, statements: Sequence[Node]) -> list[Edit]:
    """Comments stay, but for those addressed to a tool. A block that would be empty gets a `pass`."""
    gone = set(statements)
    blocks = {statement.parent for statement in statements}
    emptied = (children(block) for block in blocks if block is not None and block.type == "block")
    stand_ins = {siblings[0] for siblings in emptied if gone.issuperset(siblings)}
    lines = Counter(line_start(code, statement.start_byte) for statement in gone - stand_ins)
    edits = []
    for statement in statements:
        # Two on one line would both claim the separator between them.
        needs_pass = statement in stand_ins or lines[line_start(code, statement.start_byte)] > 1
        edit = Edit(*statement.byte_range, "pass") if needs_pass else _delete(code, statement)
        edits += [*hoist_comments(code, statement), edit]
    return edits


def hoist_comments(code: bytes, statement: Node) -> list[Edit]:
    """Puts the comments inside a statement above its line, for when the statement's own text goes."""
    comments = comments_in(statement)
    if not comments:
        return []
    first = statement
    while (indent := indentation(code, first)) is None and (
        before := first.prev_named_sibling or first.parent
    ):
        first = before
    start = line_start(code, first.start_byte)
    return [Edit(start, start, "".join(f"{indent or ''}{comment}\n" for comment in comments))]


def statement_of(node: Node) -> Node | None:
    """The statement that is nothing but this expression."""
    parent = node.parent
    if parent is not None and parent.type == "expression_statement" and len(children(parent)) == 1:
        return parent
    return node if parent is not None and parent.type in ("block", "module") else None


def delete_alone(code: bytes, statement: Node) -> list[Edit]:
    """For a plan that can't know whether other plans delete the rest of the statement's block."""
    block = statement.parent
    if block is None or block.type != "block":
        return delete(code, [statement])
    others = [other for other in children(block) if other != statement and "import" not in other.type]
    if not others:  # The imports may go too, once nothing reads them.
        return [*hoist_comments(code, statement), Edit(*statement.byte_range, "pass")]
    # With a claim on the next one, such plans take turns, so that the last can leave a `pass`.
    claimed = next((other for other in others if other.start_byte > statement.start_byte), others[0])
    letter = text(claimed)[0]
    claim = Edit(claimed.start_byte, claimed.start_byte + len(letter.encode()), letter)
    return sorted([*delete(code, [statement]), claim])


def _delete(code: bytes, statement: Node) -> Edit:
    start, end = statement.byte_range
    first, last = line_start(code, start), line_end(code, end)
    if after := _SEPARATOR_AFTER.match(code, end):
        return Edit(start, after.end(), "")
    indent = indentation(code, statement)
    if indent is None:
        before = _SEPARATOR_BEFORE.search(code, max(start - 200, 0), start)
        return Edit(before.start(), end, "") if before else Edit(start, end, "pass")
    trailing = code[end:last].decode().strip().lstrip("; \t")
    return Edit(first, last, f"{indent}{trailing}\n" if trailing and not _PRAGMA.match(trailing) else "")


def comments_in(node: Node) -> list[str]:
    """The comments inside a node that are meant for people."""
    comments = (text(comment).rstrip() for comment in descendants(node, "comment"))
    return [comment for comment in comments if not _PRAGMA.match(comment)]
