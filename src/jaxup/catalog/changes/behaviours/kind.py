"""The written entry for a change of behaviour."""

from __future__ import annotations

from typing import NamedTuple

ONLY_RAISES = "hollow_functions"
"""The detector for a module whose functions outlive their use."""


class Behaviour(NamedTuple):
    name: str
    symbol: str
    """The name that it concerns. Its top-level package gives the library."""
    first: str
    """The first release that raises or gives another result. Empty while it only warns."""
    summary: str
    """What is true from then on, with no full stop."""
    advice: str
    """The way back to the old result, as an order."""
    example: str
    """A script that shows the change and leaves its outcome in `result`."""
    way_back: str = ""
    """The example as the advice would have it, where `fix` doesn't write that."""
    warns: str = ""
    """The first release that warns of it."""
    errors: tuple[str, ...] = ()
    """Patterns for `re.search`. One of them matches the traceback on each release that raises."""
    detector: str = ""
    """Its module in `jaxup.rules.behaviour`. Empty if the source doesn't show who is affected."""
    names: tuple[str, ...] = ()
    """The functions whose calls the detector judges."""
    words: tuple[bytes, ...] = ()
    """For a detector that searches files instead: it gets those that hold one of these, or else all."""
    warning: str = ""
    """Words of the library's warning, by which `explain` knows it."""

    @property
    def library(self) -> str:
        return self.symbol.partition(".")[0]


def under(module: str, names: str) -> tuple[str, ...]:
    return tuple(f"{module}.{name}" for name in names.split())
