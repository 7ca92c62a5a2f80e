"""The modules of installed packages that the user's project imports."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from jaxup.errors import JaxupError
from jaxup.findings import Skipped
from jaxup.project.files import File
from jaxup.semantic.exception_handlers import catches
from jaxup.semantic.model import SemanticModel
from jaxup.source.files import read_file
from jaxup.source.kinds import documents

Imported = tuple[str, str | None]
"""A module, and the member that is taken from it."""


def project_imports(files: Sequence[File], packages: set[str]) -> tuple[set[Imported], list[Skipped]]:
    """Those from these top-level packages, in functions too, unless the code copes with their failing."""
    found: set[Imported] = set()
    skipped = []
    project = Project()
    for file in files:
        if file.named or file.path.endswith((".py", ".ipynb")):
            try:
                for document in documents(file.path, read_file(file.path))[:1]:
                    module = SemanticModel(os.path.abspath(file.path), document, project)
                    found.update(_imports(module, packages, found))
            except JaxupError as error:
                skipped.append(Skipped(file.path, str(error)))
    return found, skipped


def _imports(module: SemanticModel, packages: set[str], known: set[Imported]) -> Iterator[Imported]:
    for statement in module.statements:
        wanted = {(i.module, i.member) for i in statement.imports if i.module.partition(".")[0] in packages}
        # `check` reports a syntax error. Here the rest of the file still counts.
        with suppress(JaxupError):
            for binding in module.symbols.import_bindings(statement)[:1] if wanted - known else ():
                is_optional = catches(module, binding.node, "ImportError", deliberate=True)
                if not is_optional and module.when(binding.node) != "never":
                    yield from wanted
