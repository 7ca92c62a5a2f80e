"""Raise the floors that a project declares, changing nothing else in its files."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from jaxup import catalog
from jaxup.catalog.profiles import profile_of
from jaxup.catalog.versions import version_key
from jaxup.project import specifiers
from jaxup.project.declarations import PACKAGE, DeclaredRequirement, Group
from jaxup.project.manifest import Manifest
from jaxup.project.model import Project
from jaxup.project.requirements import declared_requirements
from jaxup.project.specifiers import Dialect, Term
from jaxup.project.text import encode_like, read_bytes, read_text, shown, table_at
from jaxup.project.toml_strings import parse_placed, placed_strings


class Change(NamedTuple):
    path: str
    """As it is shown and opened."""
    old: bytes
    new: bytes


class Raised(NamedTuple):
    changes: list[Change]
    notes: list[str]
    """What the user should know, or must still do."""


def raise_floors(project: Project, floors: Mapping[str, str]) -> Raised:
    """The edits that make the project require at least these releases, by library. Nothing is written."""
    edits: dict[str, dict[tuple[int, int], str]] = defaultdict(dict)
    notes: list[str] = []
    for library, floor in floors.items():
        wanted = {library: floor}
        if companions := profile_of(library).companions:
            wanted |= dict.fromkeys(companions, _companion_version(library, floor, companions[0]))
        owner, declared = _declarations(project, list(wanted))
        own = [each for each in declared if each.name == library]
        if not own:
            notes.append(f"the project declares no requirement on {library}: add `{library}>={floor}`")
        for each in declared:
            # Without a floor of its own, an extra or jaxlib follows the main requirement.
            leads = each in own and each.group.rank == own[0].group.rank
            old = read_text(each.path)[each.start : each.end]
            if new := _raised(each, old, wanted[each.name], leads, notes):
                edits[each.path][each.start, each.end] = new
        notes += _stale_lock(owner, library, floor)
    return Raised([_change(path, spans) for path, spans in edits.items()], list(dict.fromkeys(notes)))


def _companion_version(library: str, release: str, companion: str) -> str:
    """The one that the release ran with, else the newest that it requires: not always its own number."""
    requires = catalog.library(library).requires(release)
    lines = [*requires.requirements, *(line for extra in requires.extras.values() for line in extra)]
    named = [v for line in lines if line.startswith(companion) for v in re.findall(r"=\s*(\d[\d.]*)", line)]
    return requires.measured_with.get(companion) or max(named, key=version_key, default=release)


def _declarations(inner: Project, names: Sequence[str]) -> tuple[Project, list[DeclaredRequirement]]:
    """Those of each project from this one out to the one that sets its target."""
    declared: list[DeclaredRequirement] = []
    for project in inner.outwards():
        # Read afresh: the edits for another nested project may have moved the spans.
        declared += [*declared_requirements(project.root, names), *_configured_targets(project, names)]
        if any(each.floors for each in declared):
            return project, declared
    return inner, declared


def _configured_targets(project: Project, names: Sequence[str]) -> Iterator[DeclaredRequirement]:
    if project.settings.target and project.settings.file:
        manifest = Manifest(project.settings.file, names)
        table = table_at(parse_placed(manifest.text, project.settings.file), "tool", "jaxup")
        for start, text, _ in placed_strings(table.get("target")):
            yield from manifest.requirement(start, text, Group(PACKAGE, "tool.jaxup"))


def _raised(declared: DeclaredRequirement, old: str, floor: str, leads: bool, notes: list[str]) -> str | None:
    """The new constraint, if it needs one."""
    if any(version_key(clause.version) >= version_key(floor) for clause in declared.floors):
        return None
    if not (leads or declared.floors) and all(clause.admits(floor) for clause in declared.clauses):
        return None
    frozen = declared.frozen or ("it names one build" if "+" in old else "")
    if frozen:
        notes.append(f"{declared.place}: left alone, as {frozen}; make it `{declared.name}>={floor}`")
        return None
    terms = specifiers.terms(old)
    written = [_raised_term(term, old, floor, declared.dialect) for term in terms]
    kept = [text for text in written if text]
    separator = old[terms[0].end : terms[1].start] if len(terms) > 1 else ","
    if not any(floor in text and not text.startswith(("<", "!")) for text in kept):
        kept.insert(0, f">={floor}")
    new = separator.join(kept)
    if not all(clause.admits(floor) for clause in declared.clauses):
        notes.append(f"{declared.place}: `{declared.name}{old}` did not allow {floor}, and is now `{new}`")
    if "python" in declared.condition:
        notes.append(
            f"{declared.place}: check that {declared.name} {floor} exists for `{declared.condition}`"
        )
    return new


def _raised_term(term: Term, constraint: str, floor: str, dialect: Dialect) -> str:
    """The term as it should be written with this floor, or nothing if it should go."""
    clauses = term.clauses(dialect)
    as_written, operator = constraint[term.start : term.end], constraint[term.start : term.version_start]
    admits = all(clause.admits(floor) for clause in clauses)
    if not clauses:
        return ""
    if term.operator == "!=":
        return as_written if version_key(clauses[0].version.removesuffix(".*")) > version_key(floor) else ""
    if term.operator in ("<", "<="):
        return as_written if admits else ""
    if term.operator in (">", ">="):
        return operator.replace(term.operator, ">=") + floor
    if admits and term.operator != "^" and term.version.count(".") < floor.count("."):
        return as_written  # `~=0.4` lets in more than `~=0.4.25` would.
    if term.version.endswith("*"):
        return as_written if admits else f">={floor}"
    return operator + floor


def _stale_lock(project: Project, library: str, floor: str) -> Iterator[str]:
    for version, path in project.locked(library):
        if version_key(version) < version_key(floor):
            yield f"{os.path.basename(path)} still has {library} {version}: lock again"


def _change(path: str, spans: Mapping[tuple[int, int], str]) -> Change:
    old, text = read_bytes(path), read_text(path)
    for (start, end), new in sorted(spans.items(), reverse=True):
        text = text[:start] + new + text[end:]
    return Change(shown(path), old, encode_like(text, old))
