"""Whether code is older than a change in a library."""

from __future__ import annotations

from jaxup.catalog import Library
from jaxup.catalog.reach import Reach, releases_in
from jaxup.catalog.versions import version_key
from jaxup.semantic.model import SemanticModel


def predates_release(module: SemanticModel, library: Library, release: str, target: Reach) -> bool | None:
    """Whether the code runs, or ran, on an earlier release. None if nothing tells."""
    if releases_in(target, library) & library.before(release):
        return True
    project = module.workspace.project_of(module.path)
    oldest = project.version_it_was_written_for(library.name) if project else None
    return None if oldest is None else version_key(oldest) < version_key(release)
