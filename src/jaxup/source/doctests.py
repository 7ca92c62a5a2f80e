"""Finding `>>>` examples. This runs on every file that has one, so it doesn't parse."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from jaxup.errors import JaxupError
from jaxup.source.block import Block, host_lines
from jaxup.source.document import Edit
from jaxup.source.embedded import Embedded
from jaxup.source.lexical import STRING_OR_COMMENT, line_end, line_start
from jaxup.source.text import Text, page_text, python_text

# The repeated margin keeps an example apart from output that starts with `...` further in.
_EXAMPLES = rb"(?P<margin>%s)>>>(?: .*|\r?$)(?:\n(?P=margin)(?:>>>|\.\.\.)(?: .*|\r?$))*\n?"
_OUTPUT = rb"""(?P<output>(?:(?P=margin)(?![ \t]*(?:>>>|```|~~~|\r?$))(?!.*(?:\"\"\"|''')).+\n)*)"""
_PROMPT = rb"\n[ \t>]*?(?:>>>|\.\.\.)(?: |(?=\n))"
_CONTINUE_A_LINE = (b"(", b"[", b"{", b",", b"=", b"\\", b"+", b"%")


def page_doctests(data: bytes) -> tuple[Text, list[Block]]:
    """The examples in a page, where each run of them is a part."""
    text = page_text(data)
    return text, _blocks(text.code, rb"(?:[ \t]*> )*[ \t]*")


def _blocks(host: bytes, margin: bytes) -> list[Block]:
    examples = re.compile(_EXAMPLES % margin + _OUTPUT, re.MULTILINE).match
    prompts = re.compile(_PROMPT).sub
    blocks = []
    found = host.find(b">>>")
    while found >= 0:
        start = line_start(host, found)
        if match := examples(host, start):
            end, position = match.span("output")
            code = prompts(b"\n", b"\n" + host_lines(host, start, end))[1:]
            blocks.append(Block(start, end, code, match["margin"], position))
        else:
            position = line_end(host, found)
        found = host.find(b">>>", position)
    return blocks


def _module_doctests(data: bytes) -> tuple[Text, list[Block]]:
    text = python_text(data)
    host = text.code
    blocks = []
    previous_end = 0
    for start, end, code, margin, output_end, _ in _blocks(host, rb"[ \t]*"):
        if (quotes := code[-4:-1]) in (b'"""', b"'''") and code.count(quotes) % 2:
            code, end = code[:-4] + b"\n", host.rfind(quotes, start, end)
            output_end = end
        is_first = (
            host.rfind(b'"""', previous_end, start) >= 0 or host.rfind(b"'''", previous_end, start) >= 0
        )
        blocks.append(Block(start, end, code, margin, output_end, is_first))
        previous_end = end
    return text, blocks


class _Docstring(NamedTuple):
    start: int
    end: int
    is_raw: bool


class ModuleDoctests(Embedded):
    """The examples in a Python file. Those outside a docstring are data, and count as unparsable."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data, _module_doctests)

    def apply(self, edits: Sequence[Edit]) -> bytes:
        for start, end, text in edits:
            docstring = self._docstring_around(self._blocks[self._index(start)])
            has_escape = "\\" in text or b"\\" in self.code[max(start - 1, 0) : end]
            if docstring is None or (has_escape and not docstring.is_raw):
                raise JaxupError("a fix would change the escapes in a docstring")
        data = super().apply(edits)
        new = python_text(data).code
        if _outside(new, _find_docstrings(new)) != _outside(self._host.code, self._docstrings):
            raise JaxupError("the quotes in a fix would end its docstring")
        return data

    def _is_python(self, block: Block) -> bool:
        return self._docstring_around(block) is not None and super()._is_python(block)

    @cached_property
    def _docstrings(self) -> list[_Docstring]:
        return _find_docstrings(self._host.code)

    def _docstring_around(self, block: Block) -> _Docstring | None:
        index = bisect_right(self._docstrings, block.start, key=lambda docstring: docstring.start)
        return self._docstrings[index - 1] if index and block.end <= self._docstrings[index - 1].end else None


def _find_docstrings(code: bytes) -> list[_Docstring]:
    """The insides of the triple-quoted strings that stand alone, or are given a name such as `__doc__`."""
    opens = re.compile(rb"\s*(?:(?=[\w.]*doc)[\w.]+ *\+?= *)?(?:(?P<raw>r)|u)?", re.IGNORECASE)
    ends_line = re.compile(rb"[ \t]*(?:[#\r\n]|\Z)")
    docstrings = []
    previous_end, last_byte = 0, b""
    for token in STRING_OR_COMMENT.finditer(code):
        start, end = token.span()
        gap = code[previous_end:start]
        if code.startswith((b'"""', b"'''"), start) and ends_line.match(code, end):
            before, newline, prefix = gap.rpartition(b"\n")
            opening = (newline or not previous_end) and opens.fullmatch(prefix)
            if opening and (before.rstrip()[-1:] or last_byte) not in _CONTINUE_A_LINE:
                docstrings.append(_Docstring(start + 3, end - 3, bool(opening["raw"])))
        last_byte = (gap.rstrip()[-1:] or last_byte) if code[start] == ord("#") else b'"'
        previous_end = end
    return docstrings


def _outside(code: bytes, docstrings: Sequence[_Docstring]) -> list[bytes]:
    starts = [0, *(docstring.end for docstring in docstrings)]
    ends = [*(docstring.start for docstring in docstrings), len(code)]
    return [code[start:end] for start, end in zip(starts, ends, strict=True)]
