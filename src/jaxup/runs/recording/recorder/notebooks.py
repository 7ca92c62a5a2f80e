"""Record the cells that IPython runs, as it does for nbconvert, papermill, nbmake and the like."""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress

from . import loading, places
from .errors import record_error
from .log import log
from .notebook_cells import code_cells
from .runners import observe

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from typing import Any

_NOTEBOOKS_VARIABLE = "JAXUP_RECORDING_NOTEBOOKS"


def install() -> None:
    # A kernel is not told which notebook it runs, so the process that starts it passes that on.
    named = [os.path.abspath(word) for word in getattr(sys, "argv", []) if word.endswith(".ipynb")]
    if named:
        os.environ[_NOTEBOOKS_VARIABLE] = os.pathsep.join(named)
    loading.after_import("IPython.core.interactiveshell", _watch_shells)


def instrument_cell(tree: ast.Module, source: str, path: str, number: int) -> None:
    if log.lines:
        from .instrument import instrument

        log.write("source", path, number, instrument(tree, source.encode(errors="replace"), path, number))


def _watch_shells(module: Any) -> None:
    observe(module.InteractiveShell, "__init__", lambda shell, *_: _Shell(shell))


class _Shell:
    """Finds each cell that a shell runs among the project's notebooks, by its text."""

    def __init__(self, shell: Any) -> None:
        self._cells = _notebook_cells()
        self._next = 0
        self._current: tuple[str, int, str] | None = None
        shell.events.register("pre_run_cell", self._before)
        shell.events.register("post_run_cell", self._after)
        shell.ast_transformers.append(self)
        parse = shell.compile.ast_parse

        def recording_parse(source: str, filename: str = "<unknown>", *rest: Any, **options: Any) -> Any:
            tree = parse(source, filename, *rest, **options)
            if self._current:
                if filename != "<unknown>":
                    places.cells[filename] = self._current[:2]
                tree.recorded_source = source
            return tree

        shell.compile.ast_parse = recording_parse

    def _before(self, info: Any) -> None:
        self._current = None
        for index in [*range(self._next, len(self._cells)), *range(self._next)]:
            if self._cells[index][2].strip() == info.raw_cell.strip():
                self._current, self._next = self._cells[index], index + 1
                return

    def _after(self, result: Any) -> None:
        if result is not None:
            record_error(result.error_before_exec or result.error_in_exec)

    def visit(self, tree: Any) -> Any:
        import ast

        source = getattr(tree, "recorded_source", "")
        if self._current and source.strip():
            path, number, text = self._current
            # IPython drops blank lines at the start, and the line of a cell magic.
            first = source.strip().splitlines()[0].strip()
            lines = [line.strip() for line in text.splitlines()]
            blank = len(source) - len(source.lstrip("\n"))
            ast.increment_lineno(tree, max(lines.index(first) - blank, 0) if first in lines else 0)
            instrument_cell(tree, source, path, number)
        return tree


def _notebook_cells() -> list[tuple[str, int, str]]:
    files = [file for file in os.environ.get(_NOTEBOOKS_VARIABLE, "").split(os.pathsep) if file]
    files += sorted(os.path.abspath(name) for name in os.listdir() if name.endswith(".ipynb"))
    cells = []
    for file in dict.fromkeys(files):
        path = places.project_path(file)
        if path:
            with suppress(OSError, ValueError, LookupError, TypeError), open(file, "rb") as stream:
                cells += [(path, number, text) for number, text in code_cells(json.load(stream))]
    return cells
