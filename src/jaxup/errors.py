"""The one exception that users see."""

from collections.abc import Iterable
from typing import NamedTuple


class Skipped(NamedTuple):
    """A file that could not be read or written."""

    path: str
    reason: str

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


class JaxupError(Exception):
    """jaxup could not do something; the message is one line that names the input and the cause."""


def near_miss(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word."""
    from difflib import get_close_matches

    choices = list(known)
    close = get_close_matches(word.lower(), choices, n=1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"
