"""Read the requirements in a script's inline metadata (PEP 723)."""

from __future__ import annotations

import re
from collections.abc import Iterator

from jaxup.project.declarations import DeclaredRequirement, Group
from jaxup.project.manifest import Manifest
from jaxup.project.pyproject import listed_requirements
from jaxup.project.text import table_at
from jaxup.project.toml_strings import parse_placed, placed_strings

OPENING = b"# /// script"
_BLOCK = r"(?m)^# /// script[ \t\r]*\n((?:#(?: .*)?\r?\n)+?)# ///[ \t\r]*$"


def read_script_header(manifest: Manifest, group: Group) -> Iterator[DeclaredRequirement]:
    block = re.search(_BLOCK, manifest.searchable)
    if not block:
        return
    # Blanking what isn't TOML keeps each offset.
    document = parse_placed(" " * block.start(1) + re.sub(r"(?m)^#", " ", block[1]), manifest.path)
    yield from listed_requirements(manifest, document.get("dependencies"), group)
    uv = table_at(document, "tool", "uv")
    for each in listed_requirements(manifest, uv.get("constraint-dependencies"), group):
        yield each._replace(role="constraint")
    for each in listed_requirements(manifest, uv.get("override-dependencies"), group):
        yield each._replace(role="override")
    for python in placed_strings(document.get("requires-python")):
        yield from manifest.python(python.start, python.text, group)
