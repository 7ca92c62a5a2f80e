"""The one model of a project."""

from __future__ import annotations

import os

from jaxup.project import past
from jaxup.project.settings import Settings


class Project:
    """A folder with its own packaging files or repository, and what it declares."""

    def __init__(self, settings: Settings) -> None:
        self.root = settings.root
        self.settings = settings

    def declares(self, distribution: str) -> bool:
        """Whether it, or a project around it, requires the distribution, if only in an extra."""
        return past.declares(os.path.join(self.root, ""), distribution)

    def oldest_version(self, distribution: str) -> str | None:
        """The lowest floor or locked version, from the nearest project that has one."""
        return past.oldest_version(os.path.join(self.root, ""), distribution)
