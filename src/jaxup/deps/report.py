"""Builds the report of `deps`."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jaxup import catalog
from jaxup.catalog import release_sets
from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import union
from jaxup.deps.audit import Audit, ImportCause, PackageResult
from jaxup.deps.companions import upgrades_with
from jaxup.deps.installed import Package
from jaxup.deps.next_steps import next_steps
from jaxup.deps.result import AuditResult
from jaxup.deps.targets import admitted
from jaxup.findings import Finding
from jaxup.project.text import shown
from jaxup.report.as_json import finding_as_json, targets_as_json
from jaxup.report.check import target_line
from jaxup.report.document import (
    Bar,
    Block,
    Bullets,
    Document,
    Item,
    Lines,
    Section,
    Span,
    Text,
    Timeline,
    labelled,
    located,
    notice,
    verbatim,
)
from jaxup.wording import plural

_MOST_NAMED = 3


def document(result: AuditResult, output_format: str) -> Document:
    body = list(_concise(result) if output_format == "concise" else _by_verdict(result))
    if suggested := [Item(sentence) for sentence in _suggestion_sentences(result)]:
        body.append(Section(Span("On the index", "strong"), [Bullets(suggested)], is_minor=True))
    return Document(
        "jaxup deps",
        body,
        list(_context(result)),
        Span(_counts(result), "strong"),
        list(_conclusions(result)),
        next_steps(result),
        [str(skipped) for skipped in result.skipped],
    )


def _concise(result: AuditResult) -> Iterator[Block]:
    lines: list[Text] = []
    for each in result.audit.judged:
        lines.append(labelled(_label(each.package), _state(result, each)))
        lines += [["  ", _located(finding, each.package)] for finding in each.findings]
    yield Lines(lines)


def _by_verdict(result: AuditResult) -> Iterator[Block]:
    if broken := result.having("broken"):
        blocks: list[Block] = [_culprit_section(culprit) for culprit in _culprits(broken)]
        target = result.audit.choice.jax
        if target.releases.bit_count() > 1:
            ordered = sorted(broken, key=lambda each: each.imports_on)
            bars = [Bar(each.package.name, each.imports_on, target.releases) for each in ordered]
            blocks.append(Timeline(target.library, target.releases, bars, "imports on this JAX"))
        yield Section(f"Broken: the import fails ({len(broken):,})", blocks)
    if at_risk := result.having("at-risk"):
        blocks = [
            Section(Span(_label(each.package), "warning"), [Bullets(list(_risks(each)))], is_minor=True)
            for each in at_risk
        ]
        blocks.append(Lines([Span("--output-format concise lists every use", "dim")]))
        yield Section(f"At risk: imports, but a part fails ({len(at_risk):,})", blocks)
    if ok := result.having("ok"):
        yield Lines([labelled("OK", ", ".join(each.package.name for each in ok), "good")])


def _culprit_section(culprit: Culprit) -> Section:
    failing = _on_jax(union(cause.releases for cause in culprit.causes))
    items = [Item(_located(cause.finding, cause.package)) for cause in culprit.causes]
    if culprit.victims:
        items.append(Item(f"This also breaks {', '.join(each.package.name for each in culprit.victims)}"))
    title = labelled(_label(culprit.package), f"`import {culprit.module}` fails on {failing}", "error")
    return Section(title, [Bullets(items)], is_minor=True)


def _context(result: AuditResult) -> Iterator[Text]:
    """What was judged and against what, the notices, and the packages that don't fit each other."""
    installed, choice = result.audit.installed, result.audit.choice
    jax = _label(installed.packages["jax"]) if "jax" in installed.packages else "no jax"
    yield labelled("Environment", [verbatim(shown(installed.prefix)), f" (Python {installed.python}, {jax})"])
    yield from (
        target_line(each) for each in choice.targets if each.library.name in ("jax", *choice.replaced)
    )
    for name in sorted(choice.unjudged & installed.packages.keys()):
        yield labelled(
            "Not judged", f"uses of {_label(installed.packages[name])}, a release that the catalog lacks"
        )
    yield from map(notice, result.notices)
    for each in result.mismatches:
        has = f"{each.installed} is installed" if each.installed else "it isn't installed"
        yield labelled("Mismatch", f"{each.by} needs `{each.name}{each.required}`, but {has}", "error")


def _state(result: AuditResult, judged: PackageResult) -> str:
    if not judged.causes:
        return judged.verdict
    others = sorted({cause.package.name for cause in judged.causes} - {judged.package.name})
    failing = _on_jax(result.audit.choice.jax.releases & ~judged.imports_on)
    return f"broken on {failing}" + (f", through {', '.join(others)}" if others else "")


class Culprit(NamedTuple):
    """A package whose own faults break imports, its own or those of others."""

    package: Package
    causes: list[ImportCause]
    """One for each place, those of the oldest releases first."""
    victims: list[PackageResult]
    module: str
    """The outermost of its modules that fails."""


def _culprits(judged: Sequence[PackageResult]) -> list[Culprit]:
    """The one that breaks the most comes first."""
    grouped: dict[Package, list[tuple[PackageResult, ImportCause]]] = {}
    for each in judged:
        for cause in each.causes:
            grouped.setdefault(cause.package, []).append((each, cause))
    found = []
    for package, pairs in grouped.items():
        places: dict[Finding, ImportCause] = {}
        for _, cause in pairs:
            first = places.setdefault(cause.finding, cause)
            places[cause.finding] = first._replace(releases=first.releases | cause.releases)
        victims = {each.package: each for each, _ in pairs if each.package is not package}
        entries = [next(name for name in cause.via if name in package.modules) for _, cause in pairs]
        causes = sorted(places.values(), key=lambda cause: release_sets.oldest(cause.releases))
        found.append(Culprit(package, causes, list(victims.values()), min(entries, key=len)))
    return sorted(found, key=lambda culprit: (-len(culprit.victims), culprit.package.name))


def _on_jax(releases: Releases) -> str:
    return f"jax {release_sets.phrase(catalog.library('jax'), releases)}"


def _label(package: Package) -> str:
    return f"{package.name} {package.version}"


def _located(finding: Finding, package: Package) -> Text:
    """With a path from the top-level package on, and no advice: the code isn't the user's to edit."""
    name = next((name for name, path in package.modules.items() if path == finding.path), "")
    depth = name.count(".") + 1 + finding.path.endswith("__init__.py")
    path = os.path.join(*finding.path.split(os.sep)[-depth:])
    return located(finding._replace(path=path), finding.summary)


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(f"`{name}`" for name in names[:_MOST_NAMED]) + more


def _risks(judged: PackageResult) -> Iterator[Item]:
    """The modules that can't be imported, each with its cause, and then the uses that would fail."""
    by_cause: dict[Finding, list[str]] = {}
    for module, causes in judged.unloaded.items():
        by_cause.setdefault(causes[-1].finding, []).append(module)
    for modules in sorted(by_cause.values(), key=lambda names: names[0].count("."))[:_MOST_NAMED]:
        causes = judged.unloaded[modules[0]]
        failing = _on_jax(union(cause.releases for cause in causes))
        yield Item(
            f"{_some(modules)} can't be imported on {failing}",
            [_located(causes[-1].finding, causes[-1].package)],
        )
    if rest := [each for each in judged.findings if each not in by_cause]:
        symbols = [symbol for symbol, _ in Counter(each.symbol for each in rest).most_common()]
        yield Item(f"{plural(len(rest), 'use')} that would fail if reached: {_some(symbols)}")


def _newest_working(audit: Audit) -> str | None:
    return release_sets.version(audit.choice.jax.library, audit.working) if audit.working else None


def _conclusions(result: AuditResult) -> Iterator[str]:
    audit = result.audit
    newest = _newest_working(audit)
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


def _suggestion_sentences(result: AuditResult) -> Iterator[str]:
    if (suggestion := result.suggestion) is None:
        return
    if suggestion.error:
        yield f"No suggestions, as the package index could not be searched: {suggestion.error}"
    for name, version in suggestion.versions.items():
        package = result.audit.installed.packages[name]
        if version:
            yield f"{name} {version} is the nearest release with no fault at import on jax {suggestion.jax}"
        elif package.is_from_an_index:
            yield f"{name} has no wheel on the index that imports on jax {suggestion.jax}"
        else:
            yield f"{name} isn't from an index; `jaxup fix` on its source may fix it"


def _counts(result: AuditResult) -> str:
    broken, at_risk, ok = (len(result.having(verdict)) for verdict in ("broken", "at-risk", "ok"))
    total = plural(len(result.audit.installed.packages), "installed package")
    verdicts = f"{broken:,} broken, {at_risk:,} at risk, {ok:,} ok"
    return f"JAX is used by {broken + at_risk + ok:,} of {total}: {verdicts}."


def as_json(result: AuditResult) -> dict[str, object]:
    audit, suggestion = result.audit, result.suggestion
    targets = [each for each in audit.choice.targets if each.library.name not in audit.choice.unjudged]
    return {
        "environment": audit.installed.prefix,
        "installed": len(audit.installed.packages),
        "targets": targets_as_json(targets),
        "newest_working": _newest_working(audit),
        "mismatches": [each._asdict() for each in result.mismatches],
        "packages": [_package_as_json(result, each) for each in audit.judged],
        "suggestion": suggestion and suggestion._asdict(),
        "next": [step._asdict() for step in next_steps(result)],
        "notices": result.notices,
        "skipped": [skipped._asdict() for skipped in result.skipped],
    }


def _package_as_json(result: AuditResult, judged: PackageResult) -> dict[str, object]:
    jax = result.audit.choice.jax.library

    def listed(causes: Sequence[ImportCause]) -> list[object]:
        return [
            {
                "package": cause.package.name,
                "releases": jax.names(cause.releases),
                "via": cause.via,
                "finding": finding_as_json(cause.finding),
            }
            for cause in causes
        ]

    return {
        "name": judged.package.name,
        "version": judged.package.version,
        "verdict": judged.verdict,
        "imports": judged.imports,
        "imports_on": jax.names(judged.imports_on),
        "causes": listed(judged.causes),
        "failing_modules": {name: listed(causes) for name, causes in judged.unloaded.items()},
        "findings": [finding_as_json(finding) for finding in judged.findings],
    }
