"""A source line as it is shown, and where the finding stands in it."""

from __future__ import annotations

from jaxup.report.console import printable

WIDTH = 110
_MARGIN = 30
_ELLIPSIS = "..."


def excerpt(line: str, column: int, end_column: int) -> tuple[str, str, str]:
    """The printable text before, in and after the span; a very long line is clipped around it."""
    start, end = column - 1, end_column - 1
    if len(line) <= WIDTH:
        before, span, after = line[:start], line[start:end], line[end:]
        if line.isprintable():
            return before.lstrip(" "), span, after
    else:
        left = max(0, min(start - _MARGIN, len(line) - WIDTH)) if end > WIDTH else 0
        right = left + WIDTH
        before, span, after = line[left:start], line[start : min(end, right)], line[end:right]
        if left and not line[:left].isspace():
            before = _ELLIPSIS + before
        if right < len(line):
            after += _ELLIPSIS
    return _shown(before.lstrip(" \t\f")), _shown(span), _shown(after)


def display_width(text: str) -> int:
    """How many terminal columns printable `text` takes."""
    if text.isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    return sum(0 if category(c) in ("Mn", "Me") else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))
