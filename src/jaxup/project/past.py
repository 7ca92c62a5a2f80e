"""What a project's own files say of the releases that it has run on, whatever the present target."""

from __future__ import annotations

from jaxup.project.workspace import Workspace


def declares(path: str, distribution: str) -> bool:
    project = Workspace().project_of(path)
    return bool(project and project.declares(distribution))


def oldest_version(path: str, distribution: str) -> str | None:
    project = Workspace().project_of(path)
    return project.oldest_version(distribution) if project else None
