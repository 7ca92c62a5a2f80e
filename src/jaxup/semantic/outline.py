"""Parsing a file piece by piece, on demand. Most of a file holds nothing of interest."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cache, cached_property

from tree_sitter import Node

from jaxup.errors import JaxupError
from jaxup.source.lexical import Regions
from jaxup.source.syntax import parse, parse_spans

_UNINDENTED = re.compile(rb"\n(?:(@)|(def |class |async )|(import |from )|[^\s#)\]}])")
_CLASS_HEADER = re.compile(
    rb"^class \w+ *(?:\((?:[^()]|\([^()]*\))*\))? *:[ \t]*(?:#.*)?\r?\n(?:[ \t]*(?:#.*)?\r?\n)*(?=([ \t]+))",
    re.MULTILINE,
)
_DECORATOR, _DEFINITION, _IMPORT = 1, 2, 3


@cache
def _method_start(indent: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"\n" + indent + rb"(?:(@)|def |async def )")


class Outline:
    """Splits a file where a piece can be parsed alone: at top-level imports and definitions, and at methods.

    A piece that doesn't parse may have been cut wrongly, so the whole file is parsed in its place.
    Nodes of different pieces belong to different trees: compare them by offset.
    """

    def __init__(self, code: bytes, fragments: Callable[[], bytes] | None = None) -> None:
        """For code made of fragments, `fragments` gives the text with those that don't parse blanked."""
        self.code = code
        self._fragments = fragments
        self._whole: Node | None = None
        self._trees: dict[int, Node] = {}
        self._classes: dict[int, tuple[int, list[int]]] = {}

    @cached_property
    def regions(self) -> Regions:
        return Regions(self.code)

    @cached_property
    def _pieces(self) -> tuple[list[int], list[bool]]:
        """Where each top-level piece starts, and whether it is one definition."""
        starts, definitions = [0], [False]
        previous = None
        in_long_string = self.regions.in_long_string
        for line in _UNINDENTED.finditer(b"\n" + self.code):
            kind, start = line.lastindex, line.start()
            if in_long_string(start):
                continue
            defines = kind in (_DECORATOR, _DEFINITION)
            if (kind or definitions[-1]) and not (defines and previous == _DECORATOR):
                starts.append(start)
                definitions.append(defines)
            previous = kind
        starts.append(len(self.code))
        return starts, definitions

    def top_level_span(self, offset: int) -> tuple[int, int]:
        starts = self._pieces[0]
        index = bisect_right(starts, offset) - 1
        return starts[index], starts[index + 1]

    def in_definition(self, offset: int) -> bool:
        """Whether the offset lies in a top-level function or class, its header included."""
        starts, definitions = self._pieces
        return definitions[bisect_right(starts, offset) - 1]

    def whole(self) -> Node:
        """The tree of the whole file. Raises if the file isn't Python."""
        if self._whole is None:
            root = parse(self._fragments() if self._fragments else self.code)
            if root.has_error and not self._fragments:
                self._reject_invalid(root)
            self._whole = root
        return self._whole

    def validate(self) -> None:
        """Raise unless all of the file is Python, also by the rules that tree-sitter is lax about."""
        from jaxup.source.validity import python_error

        if python_error(self.code):
            self._reject_invalid(parse(self.code))

    def _reject_invalid(self, root: Node) -> None:
        from jaxup.source.validity import syntax_error

        if reason := syntax_error(self.code, root):
            raise JaxupError(reason)

    def node_at(self, start: int, end: int | None = None) -> Node:
        """The smallest node that covers the span."""
        root = self.whole() if self._whole or self._fragments else self._piece_at(start)
        return root.descendant_for_byte_range(start, start + 1 if end is None else end) or root

    def _piece_at(self, offset: int) -> Node:
        start, end = self.top_level_span(offset)
        spans = [(start, end)]
        if self.in_definition(offset):
            header_end, members = self._members(start, end)
            index = bisect_right(members, max(offset, header_end), hi=len(members) - 1) - 1
            spans = [(members[index], members[index + 1])]
            if index:
                spans.insert(0, (start, header_end))
        key = spans[-1][0]
        if key not in self._trees:
            root = parse_spans(self.code, spans)
            self._trees[key] = self.whole() if root.has_error else root
        return self._trees[key]

    def _members(self, start: int, end: int) -> tuple[int, list[int]]:
        """Where a class's header ends, and the bounds of its pieces. A function is one piece."""
        if start not in self._classes:
            header = (
                None if self.code.startswith(b"def ", start) else _CLASS_HEADER.search(self.code, start, end)
            )
            if header and self.regions.in_long_string(header.start()):
                header = None
            members = [start]
            if header:
                decorated = False
                for line in _method_start(header[1]).finditer(self.code, header.end() - 1, end):
                    if not self.regions.in_long_string(line.start()):
                        if not decorated:
                            members.append(line.start() + 1)
                        decorated = line.lastindex == _DECORATOR
            self._classes[start] = (header.end() if header else end, [*members, end])
        return self._classes[start]
