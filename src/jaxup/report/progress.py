"""A progress bar on standard error, shown only in a terminal and once the work has proved long."""

from __future__ import annotations

import sys
from time import monotonic
from typing import TYPE_CHECKING

from jaxup.report.console import is_terminal, printable

if TYPE_CHECKING:
    import threading

    import rich.progress

_DELAY = 0.5
_REDRAW = 0.1


class Progress:
    """A context manager; the bar is erased on leaving it.

    With `ticking`, a thread draws the bar even while no step ends. Leave that off around a fork.
    """

    def __init__(self, description: str, total: int | None = None, *, ticking: bool = False) -> None:
        self._description = description
        self._total = total
        self._done = 0
        self._ticking = ticking
        self._started = monotonic()
        self._next_draw = self._started + _DELAY if is_terminal(sys.stderr) else None
        self._bar: rich.progress.Progress | None = None
        self._ticker: threading.Thread | None = None

    def __enter__(self) -> Progress:
        if self._ticking and self._next_draw is not None:
            import threading

            self._finished = threading.Event()
            self._ticker = threading.Thread(target=self._tick, daemon=True)
            self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._ticker:
            self._finished.set()
            self._ticker.join()
        if self._bar:
            self._bar.stop()

    def advance(self, steps: int = 1, description: str | None = None) -> None:
        """Count finished steps, and perhaps say what is being done now."""
        self._done += steps
        self._description = description or self._description
        if not self._ticker:
            self._draw_if_due()

    def _tick(self) -> None:
        while not self._finished.wait(_REDRAW):
            self._draw_if_due()

    def _draw_if_due(self) -> None:
        if self._next_draw is None or monotonic() < self._next_draw:
            return
        bar = self._bar = self._bar or self._start_bar()
        bar.update(
            bar.task_ids[0], completed=self._done, description=printable(self._description), refresh=True
        )
        self._next_draw = monotonic() + _REDRAW

    def _start_bar(self) -> rich.progress.Progress:
        from rich import progress
        from rich.console import Console

        columns = [progress.TextColumn("{task.description}", markup=False), progress.BarColumn()]
        if self._total is not None:
            columns.append(progress.MofNCompleteColumn())
        bar = progress.Progress(
            *columns,
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            get_time=monotonic,
        )
        bar.add_task(printable(self._description), total=self._total, completed=self._done)
        bar.tasks[0].start_time = self._started
        bar.start()
        return bar
