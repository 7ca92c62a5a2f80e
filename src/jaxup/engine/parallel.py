"""Spread work over the cores.

Workers are forked, so they inherit what the run has loaded, and the work need not pickle.
Where forking isn't safe or possible, the work is done in this process.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_ITEMS_FOR_A_WORKER = 40
_MAXIMUM_WORKERS = 16


def map_in_order(
    work: Callable[[_Item], _Result],
    items: Sequence[_Item],
    advance: Callable[[int], None] = lambda steps: None,
) -> list[_Result]:
    """`work`'s results must pickle. `advance` is told how many more items are done."""
    workers = min(len(items) // _ITEMS_FOR_A_WORKER, _MAXIMUM_WORKERS, _usable_cores())
    if workers > 1:
        from jaxup.engine.pool import map_in_pool

        if (
            pooled := map_in_pool(lambda index: work(items[index]), len(items), workers, advance)
        ) is not None:
            return pooled
    results = []
    for item in items:
        results.append(work(item))
        advance(1)
    return results


def _usable_cores() -> int:
    threading = sys.modules.get("threading")
    if not hasattr(os, "fork") or "jaxlib" in sys.modules or (threading and threading.active_count() > 1):
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
