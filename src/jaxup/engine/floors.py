"""`fix --raise-floor`: giving up the oldest releases where no spelling covers them."""

from __future__ import annotations

from collections.abc import Mapping

from jaxup.catalog.versions import version_key
from jaxup.engine.run import Action, Run
from jaxup.errors import JaxupError
from jaxup.project.floor import raise_floors
from jaxup.source.diff import unified_diff
from jaxup.source.files import write_file


def narrow_targets(run: Run) -> dict[str, dict[str, str]]:
    """Raises the floors of the run's targets as far as its fixes need. Gives them, by project and library."""
    floors: dict[str, dict[str, str]] = {root: {} for root in run.projects}
    # A fix that a higher floor allows may uncover another that needs a higher one still.
    while needed := _needed_floors(run):
        for (root, library), floor in needed.items():
            floors[root][library] = floor
            run.targets[root] = tuple(
                target._replace(
                    releases=target.releases & target.library.since(floor), source="the raised floor"
                )
                if target.library.name == library
                else target
                for target in run.targets[root]
            )
    return floors


def raise_floor(run: Run, action: Action) -> tuple[dict[str, str], list[str]]:
    """Narrows the run's targets and edits the declared requirements. Gives their diffs, and notes."""
    floors = narrow_targets(run)
    diffs, notes = {}, []
    for root, wanted in floors.items():
        raised = raise_floors(run.projects[root], wanted)
        notes += raised.notes
        for path, old, new in raised.changes:
            if action == "diff":
                diffs[path] = unified_diff(path, old, new)
                continue
            try:
                write_file(path, old, new)
            except JaxupError as error:
                raise JaxupError(f"{path}: {error}") from None
            notes.append(
                f"{path} now requires {' and '.join(f'{name}>={floor}' for name, floor in wanted.items())}"
            )
    return diffs, notes if any(floors.values()) else ["no finding needs a higher floor"]


def _needed_floors(run: Run) -> Mapping[tuple[str, str], str]:
    """For each project and library, the lowest floor that allows all the fixes that wait for one."""
    roots = {file.path: file.project.root for file in run.files}
    needed: dict[tuple[str, str], str] = {}
    for finding in run.perform("try").findings:
        if finding.floor:
            key = roots[finding.path], finding.library
            target = next(each for each in run.targets[key[0]] if each.library.name == finding.library)
            if 0 != target.releases & target.library.since(finding.floor) != target.releases:
                needed[key] = max(needed.get(key, finding.floor), finding.floor, key=version_key)
    return needed
