"""The code in a notebook."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def code_cells(notebook: Any) -> list[tuple[int, str]]:
    """The number and the source of each code cell, given the notebook's JSON. All cells count, from 1."""
    return [
        (number, "".join(cell["source"]))
        for number, cell in enumerate(notebook["cells"], 1)
        if cell["cell_type"] == "code"
    ]
