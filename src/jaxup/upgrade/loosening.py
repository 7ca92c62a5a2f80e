"""Requirements without their pins and caps."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from jaxup.project.declarations import normalized
from jaxup.runs.locks import EnvironmentSpec


def loosened(spec: EnvironmentSpec, kept: Iterable[str] = ()) -> EnvironmentSpec:
    """Any Python, and each pin as a floor. The requirements on the `kept` packages stay as they are."""
    names = set(kept)

    def each_of(lines: Iterable[str]) -> list[str]:
        return [_loosened(line, names) for line in lines]

    return spec._replace(
        requirements=each_of(spec.requirements),
        constraints=each_of(spec.constraints),
        overrides=each_of(spec.overrides),
        python="",
    )


def pinned_versions(lines: Iterable[str]) -> dict[str, str]:
    return {
        normalized(requirement.name): clause.version
        for requirement in requirements_in(lines)
        for clause in requirement.specifier
        if clause.operator == "==" and not clause.version.endswith("*")
    }


def requirements_in(lines: Iterable[str]) -> Iterator[Requirement]:
    """Index options and bare URLs are skipped."""
    for line in lines:
        try:
            yield Requirement(line)
        except InvalidRequirement:
            continue


def _loosened(line: str, kept: set[str]) -> str:
    for requirement in requirements_in([line]):
        if normalized(requirement.name) in kept:
            break
        clauses = []
        for clause in requirement.specifier:
            if clause.operator in ("==", "~="):
                clauses.append(f">={Version(clause.version.removesuffix('.*')).public}")
            elif clause.operator in (">=", ">", "!="):
                clauses.append(str(clause))
        requirement.specifier = SpecifierSet(",".join(clauses))
        return str(requirement)
    return line
