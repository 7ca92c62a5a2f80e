"""Run a notebook's code cells in order, in its own folder, as one script.

Shell commands and most magics are skipped: `!pip install` would change the environment under test.
"""

from __future__ import annotations

import ast
import json
import linecache
import os
import re
import sys
import types

from . import places
from .notebook_cells import code_cells
from .notebooks import instrument_cell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%prun")


def main(notebook: str) -> None:
    file = os.path.abspath(notebook)
    try:
        with open(file, "rb") as stream:
            cells = code_cells(json.load(stream))
    except OSError as error:
        sys.exit(f"{notebook}: {error.strerror}")
    except (ValueError, LookupError, TypeError):
        sys.exit(f"{notebook}: is not a notebook")
    os.chdir(os.path.dirname(file))
    os.environ.setdefault("MPLBACKEND", "agg")
    sys.path[0] = os.getcwd()
    sys.argv = [notebook]
    module = types.ModuleType("__main__")
    vars(module)["display"] = lambda *values, **options: None
    sys.modules["_jaxup_recorder.run_notebook"], sys.modules["__main__"] = sys.modules["__main__"], module
    for number, text in cells:
        if not text.lstrip().startswith("%%") or text.lstrip().startswith(_PYTHON_CELL_MAGICS):
            _run_cell(text, places.project_path(file) or notebook, number, vars(module))


def _run_cell(text: str, path: str, number: int, namespace: dict[str, Any]) -> None:
    name = f"<{path}, cell {number}>"
    places.cells[name] = path, number
    linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    tree = _parse(text.split("\n"), name)
    instrument_cell(tree, text, path, number)
    code = compile(tree, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    awaited = eval(code, namespace)
    if awaited is not None:
        import asyncio

        asyncio.run(awaited)


def _parse(lines: list[str], name: str) -> ast.Module:
    """Parse a cell, replacing each line that Python refuses and IPython takes."""
    while True:
        try:
            return ast.parse("\n".join(lines), name)
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            replacement = _as_python(lines[index])
            if replacement is None:
                raise
            while lines[index].endswith("\\") and index + 1 < len(lines) and replacement.endswith("pass"):
                lines[index] = replacement
                index += 1
            lines[index] = replacement


def _as_python(line: str) -> str | None:
    code = line.strip()
    indent = line[: len(line) - len(line.lstrip())]
    timed = re.match(r"%time\s+(.+)", code)
    variable = re.match(r"%env\s+(\w+)\s*[= ]\s*(.*)", code)
    captured = re.match(r"(\w+)\s*=\s*[!%]", code)
    if timed:
        return indent + timed[1]
    if variable:
        return f"{indent}__import__('os').environ[{variable[1]!r}] = {variable[2]!r}"
    if captured:
        return f"{indent}{captured[1]} = []"
    return indent + "pass" if code.startswith(("%", "!", "?")) or code.endswith("?") else None


if __name__ == "__main__":
    main(sys.argv[1])
