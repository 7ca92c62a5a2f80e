"""What the pin editor returns. Paths are absolute."""

from __future__ import annotations

from typing import NamedTuple

from jaxup.project.declarations import place
from jaxup.project.text import shown


class FileChange(NamedTuple):
    path: str
    old: bytes
    new: bytes


class PinEdit(NamedTuple):
    path: str
    line: int
    """Before the edits."""
    description: str
    cell: int | None = None

    def __str__(self) -> str:
        return f"{place(self.path, self.line, self.cell)}: {self.description}"


class Unfinished(NamedTuple):
    """A file, or one requirement, that disagrees with the destination and can't be edited."""

    path: str
    line: int
    """0 for the whole file."""
    reason: str
    command: str = ""
    """The shell command that regenerates the file, from the project's root, once the edits are written."""

    def __str__(self) -> str:
        where = place(self.path, self.line) if self.line else shown(self.path)
        return f"{where}: {self.reason}" + (f"; run `{self.command}`" if self.command else "")


class PinPlan(NamedTuple):
    files: list[FileChange]
    edits: list[PinEdit]
    unfinished: list[Unfinished]
    notes: list[str]
    """What the user should know. None of it is a contradiction."""
