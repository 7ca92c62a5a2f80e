"""What `deps` says, as plain sentences that each format lays out in its own way."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from jaxup import catalog
from jaxup.catalog import release_sets
from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import union
from jaxup.deps.audit import Audit, Cause, Judged
from jaxup.deps.choice import admitted
from jaxup.deps.companions import Mismatch, upgrades_with
from jaxup.deps.installed import Package
from jaxup.findings import Finding, Skipped
from jaxup.project.text import shown
from jaxup.report.summary import target_phrase
from jaxup.wording import plural

if TYPE_CHECKING:
    from jaxup.deps.suggest import Suggestion

_MOST_NAMED = 3


class Outcome(NamedTuple):
    audit: Audit
    mismatches: list[Mismatch]
    suggestion: Suggestion | None
    skipped: list[Skipped]
    arguments: Sequence[str]
    """The user's own paths and options, for the next command."""

    @property
    def notices(self) -> list[str]:
        return [notice for target in self.audit.choice.targets for notice in target.notices]

    def having(self, verdict: str) -> list[Judged]:
        return [each for each in self.audit.judged if each.verdict == verdict]


class Culprit(NamedTuple):
    """A package whose own faults break imports, its own or those of others."""

    package: Package
    causes: list[Cause]
    """One for each place, those of the oldest releases first."""
    victims: list[Judged]
    module: str
    """The outermost of its modules that fails."""


def culprits(judged: Sequence[Judged]) -> list[Culprit]:
    """The one that breaks the most comes first."""
    grouped: dict[Package, list[tuple[Judged, Cause]]] = {}
    for each in judged:
        for cause in each.causes:
            grouped.setdefault(cause.package, []).append((each, cause))
    found = []
    for package, pairs in grouped.items():
        places: dict[Finding, Cause] = {}
        for _, cause in pairs:
            first = places.setdefault(cause.finding, cause)
            places[cause.finding] = first._replace(releases=first.releases | cause.releases)
        victims = {each.package: each for each, _ in pairs if each.package is not package}
        entries = [next(name for name in cause.via if name in package.modules) for _, cause in pairs]
        causes = sorted(places.values(), key=lambda cause: release_sets.oldest(cause.releases))
        found.append(Culprit(package, causes, list(victims.values()), min(entries, key=len)))
    return sorted(found, key=lambda culprit: (-len(culprit.victims), culprit.package.name))


def on_jax(releases: Releases) -> str:
    return f"jax {release_sets.phrase(catalog.library('jax'), releases)}"


def label(package: Package) -> str:
    return f"{package.name} {package.version}"


def in_package(finding: Finding, package: Package) -> Finding:
    """With a path from the top-level package on, and no advice: the code isn't the user's to edit."""
    name = next((name for name, path in package.modules.items() if path == finding.path), "")
    depth = name.count(".") + 1 + finding.path.endswith("__init__.py")
    path = os.path.join(*finding.path.split(os.sep)[-depth:])
    return finding._replace(path=path, message=finding.message.partition("; ")[0])


def culprit_sentence(culprit: Culprit) -> str:
    failing = union(cause.releases for cause in culprit.causes)
    return f"{label(culprit.package)}: `import {culprit.module}` fails on {on_jax(failing)}"


def victims_sentence(culprit: Culprit) -> str:
    names = ", ".join(each.package.name for each in culprit.victims)
    return names and f"This also breaks {names}"


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(f"`{name}`" for name in names[:_MOST_NAMED]) + more


def risks(judged: Judged) -> Iterator[tuple[str, Finding | None]]:
    """Each with the finding that explains it, if one does."""
    by_cause: dict[Finding, list[str]] = {}
    for module, causes in judged.unloaded.items():
        by_cause.setdefault(causes[-1].finding, []).append(module)
    for modules in sorted(by_cause.values(), key=lambda names: names[0].count("."))[:_MOST_NAMED]:
        causes = judged.unloaded[modules[0]]
        failing = on_jax(union(cause.releases for cause in causes))
        yield (
            f"{_some(modules)} can't be imported on {failing}",
            in_package(causes[-1].finding, causes[-1].package),
        )
    if rest := [each for each in judged.findings if each not in by_cause]:
        symbols = [symbol for symbol, _ in Counter(each.symbol for each in rest).most_common()]
        yield f"{plural(len(rest), 'use')} that would fail if reached: {_some(symbols)}", None


def mismatch_sentence(mismatch: Mismatch) -> str:
    has = f"{mismatch.installed} is installed" if mismatch.installed else "it isn't installed"
    return f"{mismatch.by} needs `{mismatch.name}{mismatch.required}`, but {has}"


def newest_working(audit: Audit) -> str | None:
    return release_sets.version(audit.choice.jax.library, audit.working) if audit.working else None


def conclusions(outcome: Outcome) -> Iterator[str]:
    audit = outcome.audit
    newest = newest_working(audit)
    if newest is None:
        yield "There is no known JAX release on which all of them import."
        return
    aside = ", modules at risk aside," if any(each.unloaded for each in audit.judged) else ""
    yield f"The newest JAX on which all of them import{aside} is {newest}."
    if needs := upgrades_with(newest, audit.installed):
        listed = ", ".join(
            f"`{each.name}{each.required}` (now {each.installed or 'absent'})" for each in needs
        )
        yield f"That release needs {listed}."
    python = audit.installed.python
    if against := [
        each for each in audit.packages if not admitted([each], python) & release_sets.newest(audit.working)
    ]:
        listed = ", ".join(
            f"{each.name} (`jax{','.join(str(r.specifier) for r in each.requirements_on('jax', python))}`)"
            for each in against
        )
        yield f"These declare that they don't support it: {listed}."


def suggestion_sentences(outcome: Outcome) -> Iterator[str]:
    if (suggestion := outcome.suggestion) is None:
        return
    if suggestion.error:
        yield f"No suggestions, as the package index could not be searched: {suggestion.error}"
    for name, version in suggestion.versions.items():
        package = outcome.audit.installed.packages[name]
        if version:
            yield f"{name} {version} is the nearest release with no fault at import on jax {suggestion.jax}"
        elif package.is_from_an_index:
            yield f"{name} has no wheel on the index that imports on jax {suggestion.jax}"
        else:
            yield f"{name} isn't from an index; `jaxup fix` on its source may mend it"


def setting(outcome: Outcome) -> Iterator[tuple[str, str]]:
    """What was judged, and against what."""
    installed, choice = outcome.audit.installed, outcome.audit.choice
    jax = label(installed.packages["jax"]) if "jax" in installed.packages else "no jax"
    yield "Environment", f"{shown(installed.prefix)} (Python {installed.python}, {jax})"
    for target in choice.targets:
        if target.library.name in ("jax", *choice.replaced):
            yield "Target", f"{target_phrase(target)} ({target.source})"
    for name in sorted(choice.unjudged & installed.packages.keys()):
        yield "Not judged", f"uses of {label(installed.packages[name])}, a release that the catalog lacks"


def counts(outcome: Outcome) -> str:
    broken, at_risk, ok = (len(outcome.having(verdict)) for verdict in ("broken", "at-risk", "ok"))
    total = plural(len(outcome.audit.installed.packages), "installed package")
    verdicts = f"{broken:,} broken, {at_risk:,} at risk, {ok:,} ok"
    return f"JAX is used by {broken + at_risk + ok:,} of {total}: {verdicts}."
