"""Record what is printed, with the place in the project that printed it."""

from __future__ import annotations

import io
import sys
from contextlib import suppress
from threading import get_ident
from types import BuiltinMethodType, FunctionType, MethodType

from . import places
from .digests import portable
from .log import log, now
from .schedule import TURNS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_TEXT = 4000
_ALWAYS_RECORDED = 100
_MAX_FIRST_WORDS = 1000
_SAMPLED = frozenset(TURNS)
_writing: set[int] = set()
_turns: dict[object, int] = {}
_first_words: set[object] = set()


def start_test() -> None:
    _turns.clear()
    _first_words.clear()


def watch_stdout() -> None:
    """Watch the current standard output, which test runners and notebooks replace."""
    stream = sys.stdout
    if not issubclass(type(stream), io.IOBase) or not hasattr(stream, "__dict__"):
        return
    # IPython puts a function of its own there for each cell. A test's mock must stay.
    if type(vars(stream).get("write")) in (type(None), FunctionType, MethodType, BuiltinMethodType):
        vars(stream)["write"] = _Writer(stream.write)


class _Writer:
    def __init__(self, write: Any) -> None:
        self._write = write
        self._pending = ""

    def __call__(self, text: str) -> Any:
        thread = get_ident()
        if thread in _writing:
            return self._write(text)
        _writing.add(thread)
        try:
            written = self._write(text)
        finally:
            _writing.discard(thread)
        with suppress(Exception):
            self._record(text, sys._getframe(1))
        return written

    def _record(self, text: str, caller: Any) -> None:
        # `jax.debug.print` runs at no fixed time, and on no fixed thread.
        place = caller.f_globals.get("__name__") != "jax._src.debugging" and places.innermost_place(caller)
        if not place:
            return
        self._pending = (self._pending + text[:_MAX_TEXT])[:_MAX_TEXT]
        if text.endswith("\n"):
            line, self._pending = self._pending, ""
            record_line(place, line)


def record_line(place: object, line: str) -> None:
    turn = _turns[place] = _turns.get(place, 0) + 1
    if _is_new_message(place, line) or turn <= _ALWAYS_RECORDED or turn in _SAMPLED:
        log.write_values("printed", place, log.test, turn, now(), portable(line[:_MAX_TEXT]).rstrip())


def _is_new_message(place: object, line: str) -> bool:
    """One logging function may print every step of a run, and then its result."""
    word = line.lstrip().partition(" ")[0].rstrip(":")
    if not word.isalpha() or (place, word) in _first_words or len(_first_words) >= _MAX_FIRST_WORDS:
        return False
    _first_words.add((place, word))
    return True
