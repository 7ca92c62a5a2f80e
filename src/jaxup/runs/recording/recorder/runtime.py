"""What instrumented code calls. It knows this module as the builtin `__jaxup__`."""

from __future__ import annotations

from .log import log

reached: set[str] = set()


def reach(probe: str) -> bool:
    reached.add(probe)
    log.write("reached", probe)
    return True
