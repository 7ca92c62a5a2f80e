"""Which rules run on a file, going by the options and the settings."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from jaxup import rules
from jaxup.project.files import File
from jaxup.project.model import Project
from jaxup.project.text import shown


class RuleSelection:
    """Raises `JaxupError` for an unknown rule."""

    def __init__(self, select: Sequence[str], extend_select: Sequence[str], ignore: Sequence[str]) -> None:
        self._selected = rules.known(select, "--select")
        self._added = rules.known(extend_select, "--extend-select")
        self._ignored = rules.known(ignore, "--ignore")
        self.for_project = cache(self._for_project)

    def _for_project(self, project: Project) -> frozenset[str]:
        settings = project.settings
        origin = f"{shown(settings.file or '')}: [tool.jaxup]"
        configured = rules.known(settings.select, origin) or rules.DEFAULT
        configured |= rules.known(settings.extend_select, origin)
        configured -= rules.known(settings.ignore, origin)
        rules.known((rule for _, names in settings.per_file_ignores for rule in names), origin)
        # As in ruff, a rule that is asked for by name overrides the settings.
        return ((self._selected or configured) | self._added) - self._ignored

    def for_file(self, file: File) -> frozenset[str]:
        enabled, settings = self.for_project(file.project), file.project.settings
        if not settings.per_file_ignores:
            return enabled
        return enabled - rules.known(settings.ignored_rules(file.path), "per-file-ignores")

    def named(self, project: Project) -> frozenset[str]:
        """The rules that the user asked for by name."""
        settings = project.settings
        configured = rules.known((*settings.select, *settings.extend_select), "[tool.jaxup]")
        return (self._selected or configured) | self._added
