"""What `range` says, as plain sentences that each format lays out in its own way."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from jaxup.catalog import Library, release_sets
from jaxup.catalog.facts import Releases
from jaxup.range.declared import Gap, gaps
from jaxup.range.ranges import Limit, Outlook, Range, Survey
from jaxup.report.summary import Step
from jaxup.wording import plural


def requirement(library: Library, releases: Releases) -> str:
    return (
        library.name + release_sets.specifier(library, releases)
        if releases
        else f"no release of {library.name}"
    )


def gaps_of(found: Range) -> list[Gap]:
    return gaps(found.library, found.releases, found.declared)


def verdict(found: Range) -> str:
    return f"The code supports {requirement(found.library, found.releases)}"


def limit_title(found: Range, limit: Limit) -> str:
    library, version = found.library, release_sets.version(found.library, limit.release)
    count = plural(len(limit.findings), "use")
    if limit.release == library.all:
        return f"Wrong on every release: {count}"
    if found.otherwise and limit.release < release_sets.oldest(found.otherwise):
        return f"The floor: {count} ruling out {library.name} {version}"
    if found.otherwise:
        bound = "The cap" if limit.release > found.otherwise else "A hole"
        return f"{bound}: {count} ruling out {library.name} {version}"
    return f"In conflict: {count} ruling out {library.name} {version}"


def fix_command(outlook: Outlook, arguments: Sequence[str] = ()) -> str:
    return shlex.join(["jaxup", "fix", *outlook.flags, *arguments])


def gap_sentence(found: Range, gap: Gap) -> str:
    library = found.library
    if found.declared is None or gap.kind == "no-release":
        return f"every release of {library.name} fails somewhere in the code"
    declared = f"`{library.name}{found.declared.specifier}` ({found.declared.place})"
    releases = release_sets.phrase(library, gap.releases)
    if not gap.is_fault:
        return f"{declared} shuts out {releases}, which nothing in the source explains"
    fault = {"floor-too-low": "has too low a floor", "missing-cap": "lacks a cap"}.get(
        gap.kind, "lacks a hole"
    )
    return f"{declared} {fault}: it lets in {releases}, where the code fails"


def advice(found: Range) -> str:
    """What to declare, if the declaration is missing or at fault."""
    library, declared = found.library, found.declared
    if not found.releases or (declared and not any(gap.is_fault for gap in gaps_of(found))):
        return ""
    releases = (declared and declared.releases & found.releases) or found.releases
    wanted = f"`{requirement(library, releases)}`"
    if declared is None:
        return f"The project declares no requirement on {library.name}; {wanted} would fit the code."
    return f"As the code stands, declare {wanted}."


def caveat(survey: Survey) -> str:
    return (
        f"This is what the source of {plural(survey.files_checked, 'file')} shows. Nothing was run, and "
        "`jaxup deps` judges the dependencies."
    )


def next_steps(survey: Survey, arguments: Sequence[str]) -> list[Step]:
    gains: dict[str, list[str]] = {}
    confirmations = []
    for found in survey.ranges:
        library = found.library
        for outlook in found.outlooks:
            gains.setdefault(fix_command(outlook, arguments), []).append(
                requirement(library, outlook.releases)
            )
        for gap in gaps_of(found):
            if gap.kind == "unexplained-pin":
                version = release_sets.version(library, gap.releases)
                choice = (
                    ["--jax", version] if library.name == "jax" else ["--with", f"{library.name}=={version}"]
                )
                command = shlex.join(["jaxup", "verify", *choice, "--", "pytest"])
                confirmations.append(Step(command, f"see whether the pin on {library.name} can go"))
    fixes = [Step(command, f"support {' and '.join(gained)}") for command, gained in gains.items()]
    return fixes + confirmations
