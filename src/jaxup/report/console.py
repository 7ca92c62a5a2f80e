"""Colour, and writing users' text to a terminal so that it stays text."""

from __future__ import annotations

import os
import sys
from typing import NamedTuple, TextIO


class Style(NamedTuple):
    """ANSI codes to put in f-strings. In `Style()` they are all empty."""

    bold: str = ""
    dim: str = ""
    red: str = ""
    green: str = ""
    yellow: str = ""
    blue: str = ""
    cyan: str = ""
    reset: str = ""

    def code_for(self, tone: str) -> str:
        """The code that starts a document's tone, or a finding's severity."""
        colours = {
            "strong": "",
            "good": self.green,
            "error": self.red,
            "warning": self.yellow,
            "note": self.blue,
        }
        return self.bold + colours[tone] if tone in colours else self.dim if tone == "dim" else ""

    def paint(self, text: str, tone: str) -> str:
        code = self.code_for(tone)
        return f"{code}{text}{self.reset}" if code else text

    def strip(self, text: str) -> str:
        """`text` without this style's codes."""
        for code in filter(None, self):
            text = text.replace(code, "")
        return text

    def prose(self, text: str) -> str:
        """`text` made printable, with what it holds in backticks picked out."""
        pieces = printable(text).split("`")
        if not self.reset or len(pieces) % 2 == 0:
            return "`".join(pieces)
        pieces[1::2] = [f"{self.cyan}{piece}{self.reset}" for piece in pieces[1::2]]
        return "".join(pieces)


COLOUR = Style(*(f"\x1b[{code}m" for code in (1, 2, 31, 32, 33, 34, 36, 0)))


def style_for(stream: TextIO) -> Style:
    """Colour on a terminal or with FORCE_COLOR, and never with NO_COLOR."""
    if os.environ.get("NO_COLOR"):
        return Style()
    if os.environ.get("FORCE_COLOR", "") not in ("", "0"):
        return COLOUR
    return COLOUR if is_terminal(stream) else Style()


def is_terminal(stream: TextIO) -> bool:
    """Whether `stream` is a terminal that understands escape sequences."""
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def printable(text: str) -> str:
    """`text` on one line, with control and direction-changing characters spelt out as Python does."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def write(text: str, stream: TextIO | None = None) -> None:
    """Write to standard output, or `stream`, spelling out any character that its encoding lacks."""
    stream = stream or sys.stdout
    if not text.isascii():
        encoding = stream.encoding or "utf-8"
        text = text.encode(encoding, "backslashreplace").decode(encoding)
    stream.write(text)


def tell(message: str) -> None:
    """One line on standard error, under the program's name."""
    write(f"jaxup: {printable(message)}\n", sys.stderr)
