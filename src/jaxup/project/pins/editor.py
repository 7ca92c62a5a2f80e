"""Decide what each of a project's requirements becomes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from jaxup import catalog
from jaxup.catalog.profiles.jax import JAXLIB_AND_PLUGINS
from jaxup.catalog.published import extras_of
from jaxup.project.declarations import (
    APPLICATION,
    INLINE,
    OPTIONAL,
    PACKAGE,
    PYTHON,
    DeclaredRequirement,
    Entry,
    Group,
    Span,
    normalized,
)
from jaxup.project.manifest import Manifest, open_manifest, replaced
from jaxup.project.model import Project
from jaxup.project.pins import accelerators, entries, generated
from jaxup.project.pins.constraints import admits, meets, moved_pin, new_constraint
from jaxup.project.pins.destination import Aim, Destination, aims_for, applies_on, highest
from jaxup.project.pins.plan import FileChange, PinEdit, PinPlan, Unfinished
from jaxup.project.pyproject import listed_requirements
from jaxup.project.text import table_at
from jaxup.project.toml_strings import parse_placed

_JAX_AND_COMPANIONS = ("jax", *JAXLIB_AND_PLUGINS)
_TESTS_THE_FLOOR = r"(?i)(?<![a-z])(min|minimum|minimal|oldest|lowest)(?![a-z])[^/\\]*$"
_TARGET = Group(PACKAGE, "tool.jaxup")


def edit_pins(project: Project, destination: Destination) -> PinPlan:
    """The edits that make the project's requirements agree with the destination. Nothing is written.

    A nested project that leaves its floors to the one around it is edited together with that one.
    """
    names = {*map(normalized, (*destination.versions, *destination.floors))}
    names = names & {library.name for library in catalog.libraries()} or names
    roots: list[str] = []
    declared: list[DeclaredRequirement] = []
    for each in project.outwards():
        fresh = Project(each.root, each.settings)
        own = [*fresh.requirements(), *fresh.python_requirements(), *_configured_targets(each)]
        if not roots or any(requirement.name in names for requirement in own):
            roots.append(each.root)
            declared += own
        if any(requirement.name in names and requirement.floors for requirement in declared):
            break
    return _Editor(declared, destination).plan(roots)


def _configured_targets(project: Project) -> Iterator[DeclaredRequirement]:
    if project.settings.target and project.settings.file:
        manifest = Manifest(project.settings.file, None)
        table = table_at(parse_placed(manifest.text, project.settings.file), "tool", "jaxup")
        for each in listed_requirements(manifest, table.get("target"), _TARGET):
            yield each._replace(role="constraint")


class _Editor:
    def __init__(self, declared: Sequence[DeclaredRequirement], destination: Destination) -> None:
        self._libraries = {*JAXLIB_AND_PLUGINS, *(library.name for library in catalog.libraries())}
        # A script or an image that installs none of them is another environment, of which nothing is known.
        with_library = {each.group for each in declared if each.name in self._libraries}
        self._unrelated = [
            each for each in declared if each.group.rank == INLINE and each.group not in with_library
        ]
        declared = [each for each in declared if each.group.rank < INLINE or each.group in with_library]
        self._declared, self._destination = declared, destination
        self._alternatives: dict[tuple[str, Entry], list[DeclaredRequirement]] = defaultdict(list)
        for each in declared:
            self._alternatives[each.path, each.entry].append(each)
        self._aims = aims_for(destination, declared)
        self._substitutions = {normalized(old): new for old, new in destination.substitutions.items()}
        self._manifest = cache(open_manifest)
        self._is_generated = cache(lambda path: generated.is_generated(path, self._manifest(path).text))
        self._replacements: dict[str, dict[Span, str]] = defaultdict(dict)
        self._stale: dict[str, dict[str, Aim]] = defaultdict(dict)
        self._edits: list[PinEdit] = []
        self._unfinished: list[Unfinished] = []
        self._notes: list[str] = []
        self._files_too_old_for_a_library = {each.path for each in declared if self._is_too_old(each)}
        self._files_where_jax_moves = {
            each.path
            for each in declared
            if each.name in _JAX_AND_COMPANIONS and not meets(each, self._aim(each))
        }

    def plan(self, roots: Sequence[str]) -> PinPlan:
        for each in self._declared:
            self._edit(each)
        for name in self._destination.additions:
            self._add(name)
        self._drop_stale_links()
        for each in self._unrelated:
            if each.name == PYTHON and each.pinned and not meets(each, self._aims[PYTHON]):
                self._notes.append(f"{each.place}: Python {each.pinned} is left, as the file installs no JAX")
        for name, floor in self._destination.floors.items():
            if not self._requiring(normalized(name)) and name not in self._destination.additions:
                self._notes.append(f"the project declares no requirement on {name}: add `{name}>={floor}`")
        files = [
            FileChange(path, *self._manifest(path).edited(replacements))
            for path, replacements in self._replacements.items()
        ]
        for path, stale in self._stale.items():
            self._unfinished.append(
                generated.stale_requirements_file(path, self._manifest(path).text, roots[0], stale)
            )
        for root in roots:
            self._unfinished += generated.stale_locks(root, self._aims, self._replacements)
        edits = sorted(dict.fromkeys(self._edits), key=lambda edit: (edit.path, edit.cell or 0, edit.line))
        return PinPlan(files, edits, list(dict.fromkeys(self._unfinished)), list(dict.fromkeys(self._notes)))

    def _requiring(self, name: str) -> list[DeclaredRequirement]:
        return [each for each in self._declared if each.name == name and each.role == "requirement"]

    def _is_too_old(self, declared: DeclaredRequirement) -> bool:
        aim = self._aims.get(declared.name, Aim())
        return bool(aim.is_implied and aim.version and declared.is_capped_below(aim.version))

    def _aim(self, declared: DeclaredRequirement) -> Aim:
        """The distribution's aim, as far as it bears on this requirement."""
        aim = self._aims.get(declared.name, Aim())
        is_beside_one = aim.loosens and declared.path in self._files_too_old_for_a_library
        if aim.is_implied and not (is_beside_one or self._is_too_old(declared)):
            aim = Aim(floor=aim.floor)
        if not applies_on(declared, self._destination.python) or re.search(
            _TESTS_THE_FLOOR, declared.group.name
        ):
            aim = aim._replace(version=None)
        if declared.name == PYTHON:
            return aim._replace(floor=highest([aim.floor, self._python_of_moved_pins(declared)]))
        if (
            aim.floor
            and not declared.floors
            and not self._leads(declared)
            and admits(declared.clauses, aim.floor)
        ):
            return aim._replace(floor=None)
        return aim

    def _leads(self, declared: DeclaredRequirement) -> bool:
        """Without a floor of its own, an extra or jaxlib follows the main requirement."""
        requiring = self._requiring(declared.name)
        is_main = declared in requiring and declared.group.rank == requiring[0].group.rank
        if declared.group.rank >= OPTIONAL and any(each.floors for each in requiring):
            return False
        return is_main and declared.name not in JAXLIB_AND_PLUGINS

    def _python_of_moved_pins(self, python: DeclaredRequirement) -> str | None:
        """Exact pins that move are known to install only on the destination's Python."""
        moved = [
            each
            for each in self._declared
            if each.path == python.path or each.group == python.group
            if each.name != PYTHON and each.pinned and not each.marker and moved_pin(each, self._aim(each))
        ]
        jax = self._aims.get("jax", Aim()).version
        needed_by_jax = aims_for(Destination(floors={"jax": jax}), ())[PYTHON].floor if jax else None
        if any(each.group == python.group or each.role == "override" for each in moved):
            return self._aims[PYTHON].version or needed_by_jax
        # An extra must resolve on every Python too, but a library's own floor on JAX says more.
        has_floor = any(each.floors and each.group.rank == PACKAGE for each in self._requiring("jax"))
        return needed_by_jax if not has_floor and any(each.name == "jax" for each in moved) else None

    def _edit(self, declared: DeclaredRequirement) -> None:
        aim, name = self._aim(declared), self._new_name(declared)
        if (
            declared.path in self._files_where_jax_moves
            and accelerators.is_device_runtime(declared.name)
            and not aim.version
        ):
            aim = Aim(loosens=True)
        extras = self._new_extras(declared)
        if not name and not extras and self._is_settled(declared, aim):
            return
        text = self._manifest(declared.path).text
        if self._is_generated(declared.path):
            self._stale[declared.path][declared.name] = aim
        elif declared.frozen or (name and not declared.entry.name):
            self._leave(declared, declared.frozen or "its name can't be changed here", aim, name)
        elif declared.name in self._substitutions and declared.dialect == "conda":
            self._leave(declared, f"conda may not have {name}", aim, name)
        else:
            edits = {**extras, **self._constraint_edits(declared, text, aim, name)}
            if name and declared.entry.name:
                edits[declared.entry.name] = name
            self._record(declared, text, edits)

    def _is_settled(self, declared: DeclaredRequirement, aim: Aim) -> bool:
        if declared.frozen and not declared.clauses:
            # A URL or a template may be anything. Only for a library is that likely to be the old release.
            is_main = declared.group.rank < INLINE or declared.url
            return not (is_main and declared.name in self._libraries and declared.name in self._aims)
        choices = self._alternatives[declared.path, declared.entry]
        if any(meets(each, aim._replace(floor=None)) for each in choices):
            aim = aim._replace(version=None)
        return meets(declared, aim)

    def _new_name(self, declared: DeclaredRequirement) -> str | None:
        if declared.name in self._substitutions:
            return self._substitutions[declared.name]
        available = self._extras_on_arrival("jax", declared) if declared.name in JAXLIB_AND_PLUGINS else None
        return accelerators.successor_plugin(declared.name, available) if available else None

    def _arrival(self, library: str, declared: DeclaredRequirement) -> str | None:
        """The release that installing will give, if the destination bears on the library."""
        aim = self._aims.get(library)
        if aim is None or library not in (each.name for each in catalog.libraries()):
            return None
        if declared.pinned:
            return moved_pin(declared, self._aim(declared)) or declared.pinned
        releases = catalog.library(library).releases
        caps = [
            c for c in declared.clauses if not aim.floor or c.admits(aim.floor) or c.operator in (">", ">=")
        ]
        return aim.version or next((each for each in reversed(releases) if admits(caps, each)), aim.floor)

    def _extras_on_arrival(self, library: str, declared: DeclaredRequirement) -> frozenset[str] | None:
        release = self._arrival(library, declared)
        return extras_of(library, release) if release else None

    def _new_extras(self, declared: DeclaredRequirement) -> dict[Span, str]:
        available = self._extras_on_arrival(declared.name, declared) if declared.extras else None
        if not available:
            return {}
        successors = (accelerators.successor_extra(extra, available) for extra in declared.extras)
        return {span: new for span, new in zip(declared.entry.extras, successors, strict=True) if new}

    def _constraint_edits(
        self, declared: DeclaredRequirement, text: str, aim: Aim, name: str | None
    ) -> dict[Span, str]:
        old = entries.written_constraint(declared, text)
        if name and declared.name in self._substitutions:
            # The substitute numbers its releases in its own way.
            version = self._aims.get(normalized(name), Aim()).version
            new = f"{'==' if declared.pinned else '>='}{version}" if version else ""
        else:
            new = new_constraint(declared, old, aim)
        if new == old or (not new and not declared.clauses):
            return {}
        edits = entries.constraint_replacements(declared, text, new)
        if build := declared.entry.build:
            edits[build] = accelerators.build_selector(text[build[0] : build[1]])
        if declared.name == "jaxlib" and "+cuda" in old:
            self._keep_gpu(declared, edits)
        if aim.floor and not applies_on(declared, self._aims[PYTHON].floor):
            self._notes.append(
                f"{declared.place}: check that {declared.name} {aim.floor} exists for `{declared.marker}`"
            )
        return edits

    def _keep_gpu(self, jaxlib: DeclaredRequirement, edits: dict[Span, str]) -> None:
        """jaxlib's CUDA builds gave way to an extra of JAX."""
        extra = accelerators.successor_extra("cuda0", self._extras_on_arrival("jax", jaxlib) or ()) or "cuda"
        beside = [each for each in self._requiring("jax") if each.group == jaxlib.group]
        if any(name.startswith("cuda") for each in beside for name in each.extras):
            return
        # Where the build is for some platforms only, the extra must be too.
        jax = next((each for each in beside if each.condition == jaxlib.condition and not each.frozen), None)
        if jaxlib.entry.syntax == "key" or not jaxlib.entry.name:
            reason = (
                f"jaxlib has no CUDA builds any more: give jax the extra `{extra}`, and drop jaxlib's source"
            )
            self._unfinished.append(Unfinished(jaxlib.path, jaxlib.line, reason))
        elif jax and jax.path == jaxlib.path and jax.entry.syntax != "word" and jax.entry.name:
            at = (jax.entry.extras or [jax.entry.name])[-1][1]
            self._insert(jax, at, f",{extra}" if jax.extras else f"[{extra}]", first=True)
            self._describe(jax, f"jax gets the extra `{extra}`, which replaces jaxlib's CUDA build")
        else:
            edits[jaxlib.entry.name] = f"jax[{extra}]"
            edits[jaxlib.start, jaxlib.end] = f"=={self._aims['jax'].version or self._aims['jax'].floor}"

    def _leave(self, declared: DeclaredRequirement, cause: str, aim: Aim, name: str | None) -> None:
        aim = self._aims.get(normalized(name or declared.name), aim)
        wanted = f">={aim.floor}" if aim.floor and not declared.pinned else f"=={aim.version or aim.floor}"
        advice = (name or declared.name) + (wanted if aim.version or aim.floor else "")
        self._unfinished.append(
            Unfinished(declared.path, declared.line, f"left alone, as {cause}; make it `{advice}`")
        )

    def _record(self, declared: DeclaredRequirement, text: str, edits: dict[Span, str]) -> None:
        if not edits:
            return
        edits = entries.quoted_for_the_shell(declared, text, edits)
        replacements = self._replacements[declared.path]
        for span, new in edits.items():
            if span[0] == span[1]:
                self._insert(declared, span[0], new)
            elif replacements.setdefault(span, new) != new:
                self._leave(declared, "its version is shared with another", self._aim(declared), None)
        spans = [*edits, (declared.start, declared.end)]
        if declared.entry.syntax not in ("key", "version") and declared.entry.name:
            spans.append(declared.entry.name)
        start, end = min(spans)[0], max(span[1] for span in spans)
        old, new = text[start:end], replaced(text[start:end], edits, start)
        subject = "" if declared.entry.name and start <= declared.entry.name[0] < end else f"{declared.name} "
        self._describe(declared, f"{subject}`{old}` becomes `{new}`")

    def _insert(self, beside: DeclaredRequirement, at: int, new: str, first: bool = False) -> None:
        there = self._replacements[beside.path].get((at, at), "")
        self._replacements[beside.path][at, at] = new + there if first else there + new

    def _describe(self, declared: DeclaredRequirement, description: str) -> None:
        self._edits.append(
            PinEdit(declared.path, declared.line, " ".join(description.split()), declared.cell)
        )

    def _add(self, name: str) -> None:
        """Beside JAX in each main list, or else in the weightiest list that there is."""
        editable = [
            each
            for each in self._declared
            if each.role == "requirement" and each.name != PYTHON and not self._is_generated(each.path)
        ]
        anchors = [each for each in editable if each.name == "jax"] or editable[:1]
        rank = max(anchors[0].group.rank, APPLICATION) if anchors else APPLICATION
        done = {each.group for each in self._requiring(normalized(name))}
        for anchor in anchors:
            if anchor.group.rank > rank or anchor.group in done:
                continue
            done.add(anchor.group)
            aim = self._aims.get(normalized(name), Aim())
            constraint = f"=={aim.version}" if anchor.pinned and aim.version else aim.bounds
            if insertion := entries.addition(anchor, self._manifest(anchor.path).text, name, constraint):
                self._insert(anchor, *insertion)
                self._describe(anchor, f"`{name}{constraint}` is added")
            else:
                self._unfinished.append(
                    Unfinished(anchor.path, anchor.line, f"add `{name}` beside {anchor.name}")
                )
        if (
            not done
            and self._declared
            and (listed := next((e for e in self._declared if self._is_generated(e.path)), None))
        ):
            self._stale[listed.path][name] = self._aims.get(normalized(name), Aim())
        elif not done:
            self._notes.append(f"the project has no list of requirements to add {name} to")

    def _drop_stale_links(self) -> None:
        for path, replacements in self._replacements.items():
            ours = [each for each in self._declared if each.path == path and each.name in _JAX_AND_COMPANIONS]
            releases = [self._arrival("jax", each) for each in ours]
            if not ours or None in releases or any(each.frozen for each in ours):
                continue
            manifest = self._manifest(path)
            links = set.intersection(
                *(set(accelerators.stale_links(manifest.text, each or "")) for each in releases)
            )
            for span in links:
                replacements[span] = ""
                line, cell = manifest.locate(span[1] - 1)
                self._edits.append(
                    PinEdit(path, line, "the `-f` link to JAX's old CUDA builds is removed", cell)
                )
