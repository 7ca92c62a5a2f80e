"""Choose the releases that the code must run on."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from jaxup import catalog
from jaxup.catalog.versions import version_key
from jaxup.errors import JaxupError, near_miss
from jaxup.project import specifiers
from jaxup.project.declarations import DeclaredRequirement, normalized
from jaxup.project.environment import Distribution, find_environment
from jaxup.project.model import Project
from jaxup.project.specifiers import Clause
from jaxup.project.text import shown

if TYPE_CHECKING:
    from jaxup.catalog import Library
    from jaxup.catalog.facts import Releases


class Target(NamedTuple):
    library: Library
    releases: Releases
    source: str
    """Why these releases, in a few words."""
    notices: tuple[str, ...] = ()
    """Each says that a release in question is newer than the catalog. Such a run is not clean."""


def targets_for(project: Project, specs: Sequence[str] = (), python: str | None = None) -> tuple[Target, ...]:
    """One target for each library. `specs` and `python` are the values of `--target` and `--python`."""
    chooser = _TargetChooser(project, specs, python)
    return tuple(chooser.choose(library) for library in catalog.libraries())


def distributions_of(library: Library) -> tuple[str, ...]:
    """The names under which it is installed, its own first."""
    return tuple(dict.fromkeys(map(normalized, (library.name, *library.packages))))


def parse_specs(specs: Iterable[str], origin: str) -> dict[str, tuple[Clause, ...]]:
    """The clauses for each library that `specs` name."""
    owners = {name: library.name for library in catalog.libraries() for name in distributions_of(library)}
    found: dict[str, tuple[Clause, ...]] = {}
    for spec in specs:
        example = "write a requirement such as 'jax>=0.4.38', one for each library"
        match = re.fullmatch(r"(?s)\s*([A-Za-z][\w.-]*)\s*(?:\[[^\]]*\])?(.*)", spec)
        if not match:
            raise JaxupError(f"{origin} {spec!r} names no library; {example}")
        name = normalized(match[1])
        if name not in owners:
            raise JaxupError(f"{origin} {spec!r}: unknown library {match[1]!r}; {near_miss(name, owners)}")
        try:
            clauses = specifiers.parse(match[2], "pip")
        except ValueError:
            raise JaxupError(f"{origin} {spec!r} is not valid; {example}") from None
        if not clauses:
            # The shell takes the rest of an unquoted `jax>=0.4.38` for a redirection.
            raise JaxupError(f"{origin} {spec!r} has no version; {example}, in quotes")
        found[owners[name]] = found.get(owners[name], ()) + clauses
    return found


class _TargetChooser:
    def __init__(self, project: Project, specs: Sequence[str], python: str | None) -> None:
        self._asked = parse_specs(specs, "--target")
        self._python = python
        self._projects = list(project.outwards())
        self._configured = {
            each.root: parse_specs(each.settings.target, _origin(each)) for each in self._projects
        }
        open_libraries = (each for each in catalog.libraries() if each.name not in self._asked)
        self._distributions = [name for library in open_libraries for name in distributions_of(library)]

    def choose(self, library: Library) -> Target:
        if library.name in self._asked:
            return self._explicit(library, self._asked[library.name], "--target")
        holes: list[Clause] = []
        for project in self._projects:
            if clauses := self._configured[project.root].get(library.name):
                return self._explicit(library, clauses, _origin(project))
            declared = project.requirements(self._distributions, inline=False)
            # jaxlib is never newer than its JAX, so its floor is one for JAX too.
            for name in distributions_of(library):
                if target := _from_declared(library, [each for each in declared if each.name == name]):
                    return self._with_installed(target)
            holes += _holes(library, (each for each in declared if not each.condition))
        return self._with_installed(self._undeclared(library, holes))

    @cached_property
    def _installed(self) -> dict[str, Distribution]:
        roots = [project.root for project in self._projects]
        return find_environment(self._python, *roots).distributions()

    def _explicit(self, library: Library, clauses: Sequence[Clause], source: str) -> Target:
        specifier = specifiers.joined(clauses)
        target = Target(library, library.matching(specifier), source)
        if not target.releases:
            floors = [clause.floor for clause in clauses if clause.floor]
            highest = max((floor.version for floor in floors), key=version_key, default=library.releases[0])
            later = highest + ".1" if Clause(">", highest) in floors else highest
            if not (_is_newer(library, later) and all(clause.admits(later) for clause in clauses)):
                raise JaxupError(
                    f"{source} '{library.name}{specifier}' matches no known release; "
                    f"those run from {library.releases[0]} to {library.releases[-1]}"
                )
            target = _beyond(library, source, f"the target {library.name}{specifier}")
        return self._with_installed(target, clauses)

    def _undeclared(self, library: Library, holes: Sequence[Clause]) -> Target:
        for project in self._projects:
            if locked := project.locked(library.name):
                oldest, newest = (
                    pick(locked, key=lambda each: version_key(each.version)) for pick in (min, max)
                )
                where = f"locked in {shown(oldest.path)}"
                target = _from_version(library, oldest.version, holes, where)
                if _is_newer(library, newest.version):
                    return target._replace(
                        notices=(_notice(library, f"{library.name} {newest.version}, {where},"),)
                    )
                return target
        installed = self._installed.get(library.name)
        if installed and installed.version[:1].isdigit():
            return _from_version(library, installed.version, holes, "installed")
        return Target(library, library.newest, "the newest known; none is declared, locked or installed")

    def _with_installed(self, target: Target, clauses: Sequence[Clause] = ()) -> Target:
        """Add a notice if the installed release is in the target but beyond the catalog."""
        installed = self._installed.get(target.library.name)
        if not installed or not _is_newer(target.library, installed.version):
            return target
        if not all(clause.admits(installed.version) for clause in clauses):
            return target
        notice = _notice(target.library, f"the installed {installed.name} {installed.version}")
        return target._replace(notices=(*target.notices, notice))


def _origin(project: Project) -> str:
    return f"[tool.jaxup] target in {shown(project.settings.file or '')}"


def _from_declared(library: Library, declared: Sequence[DeclaredRequirement]) -> Target | None:
    """Whatever the weightiest lists that have a floor would let in, caps aside."""
    floored = [each for each in declared if each.floors]
    if not floored:
        return None
    rank = floored[0].group.rank
    choices: list[list[DeclaredRequirement]] = []
    for group in dict.fromkeys(each.group for each in floored if each.group.rank == rank):
        always = [each for each in declared if each.group == group and not each.condition]
        # Markers rarely cover every case, so a floor that always applies stands by itself.
        if any(each.floors for each in always):
            choices.append(always)
        else:
            choices += [[each, *always] for each in floored if each.group == group]
    releases = 0
    for choice in choices:
        clauses = [floor for each in choice for floor in each.floors]
        clauses += _holes(
            library, [*choice, *(e for e in declared if e.group.rank < rank and not e.condition)]
        )
        releases |= library.matching(specifiers.joined(clauses))

    def height(each: DeclaredRequirement) -> int:
        return max((library.before(floor.version) + 1 for floor in each.floors), default=0)

    setter = min((max(choice, key=height) for choice in choices), key=height)
    source = f"{setter.name}{setter.specifier} in {setter.place}"
    return Target(library, releases, source) if releases else _beyond(library, source, source)


def _holes(library: Library, declared: Iterable[DeclaredRequirement]) -> list[Clause]:
    own = (each for each in declared if each.name == library.name)
    return [clause for each in own for clause in each.clauses if clause.operator == "!="]


def _from_version(library: Library, version: str, holes: Sequence[Clause], where: str) -> Target:
    source = f"from {version}, {where}"
    if version == library.releases[-1] or _is_newer(library, version):
        return Target(library, library.newest, source)
    # A version that the catalog lacks, such as a nightly, lies after the last one before it.
    known = [
        release for release in library.releases if version_key(release) <= version_key(version)
    ] or library.releases[:1]
    releases = library.matching(specifiers.joined([Clause(">=", known[-1]), *holes]))
    return Target(library, releases or library.newest, source)


def _beyond(library: Library, source: str, subject: str) -> Target:
    return Target(library, library.newest, source, (_notice(library, subject),))


def _notice(library: Library, subject: str) -> str:
    return (
        f"{subject} is newer than the catalog, which ends at {library.releases[-1]}; "
        "upgrade jaxup, or run `jaxup learn`"
    )


def _is_newer(library: Library, version: str) -> bool:
    return version not in library.releases and not library.since(version.partition("+")[0])
