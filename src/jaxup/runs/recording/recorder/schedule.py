"""Which executions of a place are recorded: the 1st to 4th, the 6th, 8th, 12th, 16th, 24th and so on."""

from __future__ import annotations

from itertools import chain, repeat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

TURNS = (1, *(factor << power for power in range(40) for factor in (2, 3)))
_VALUES = (0, 1) * len(TURNS)
_COUNTS = tuple(n for last, turn in zip((0, *TURNS), TURNS) for n in (turn - last - 1, 1))


def new_gate() -> Callable[[], int]:
    """A function that is true at each of `TURNS`. It runs no Python, so it is quick and safe for threads."""
    return chain.from_iterable(map(repeat, _VALUES, _COUNTS)).__next__
