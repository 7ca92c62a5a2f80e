"""Builds the report on the causes in a log."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jaxup import catalog
from jaxup.explain.causes import Diagnosis, join_clauses
from jaxup.explain.frames import Frame
from jaxup.explain.log import DiagnosisCount, LogDiagnosis
from jaxup.report.document import (
    Document,
    Facts,
    Section,
    Span,
    Step,
    Text,
    Tone,
    labelled,
    verbatim,
)
from jaxup.wording import plural

_PLACES_SHOWN = 3
_LONGEST_QUOTE = 300


def log_document(found: LogDiagnosis) -> Document:
    sections = [_section(tally) for tally in found.causes]
    others: list[tuple[str, Text]] = [
        (f"{count:,}x", _quoted(text)) for text, count in found.unrecognised.items()
    ]
    others += [("and", f"{found.more_unrecognised:,} more")] if found.more_unrecognised else []
    if others:
        title = "not recognised: jaxup knows no release change that explains this"
        sections.append(Section(title, [Facts(others)], is_minor=True))
    elif not sections:
        title = "not recognised: jaxup finds no Python error or deprecation of JAX in this"
        sections.append(Section(title, is_minor=True))
    return Document("jaxup explain", sections, steps=list(_steps(found)))


def log_json(found: LogDiagnosis) -> dict[str, object]:
    return {
        "causes": [
            {**cause_json(tally.cause, tally.places), "error": tally.error, "count": tally.count or 1}
            for tally in found.causes
        ],
        "unrecognised": [{"error": text, "count": count} for text, count in found.unrecognised.items()],
        "more_unrecognised": found.more_unrecognised,
    }


def cause_json(cause: Diagnosis, places: Sequence[Frame] = ()) -> dict[str, object]:
    return {
        "library": cause.library,
        "symbol": cause.symbol,
        "kind": cause.kind,
        "summary": cause.summary,
        "assumes": cause.assumes or None,
        "last_working": cause.last_working,
        "fails_from": cause.fails_from,
        "culprit": places[0].place if places else None,
        "advice": join_clauses(*(text for _, text in _remedies(cause, places)), cause.note),
        "requirement": cause.requirement,
        "places": [
            {"package": place.package, "path": place.path, "line": place.line, "source": place.source}
            for place in places
        ],
    }


def _section(tally: DiagnosisCount) -> Section:
    cause = tally.cause
    times = f" ({plural(tally.count, 'time')})" if tally.count > 1 else ""
    facts: list[tuple[str, Text]] = [("Log", _quoted(tally.error))]
    for place in tally.places[:_PLACES_SHOWN]:
        facts.append(("Where", [verbatim(place.place), f", in {_whose(place)}"]))
        facts += [("", _quoted(place.source))] if place.source else []
    if more := tally.places[_PLACES_SHOWN:]:
        facts.append(("Also", verbatim(", ".join(place.place for place in more))))
    if cause.last_working:
        verb = "Works" if cause.kind == "deprecated" else "Worked"
        facts.append((verb, f"through {cause.library} {cause.last_working}"))
    facts += [("Note", cause.note)] if cause.note else []
    facts += [("Only if", cause.assumes)] if cause.assumes else []
    title = f"probably: {cause.summary}" if cause.assumes else cause.summary
    severity: Tone = "warning" if cause.kind == "deprecated" else "error"
    facts += _remedies(cause, tally.places)
    return Section(labelled(severity, title + times, severity), [Facts(facts)], is_minor=True)


def _remedies(cause: Diagnosis, places: Sequence[Frame]) -> list[tuple[str, str]]:
    dependencies = _dependencies(cause, places)
    facts = []
    if dependencies and not cause.needs_upgrade:
        names = " and ".join(f"`{name}`" for name in dependencies)
        facts.append(("Fix", f"upgrade {names}, if a later release has fixed this"))
    if cause.fix:
        is_theirs = facts and all(place.package for place in places)
        facts.append(("Its fix" if is_theirs else "Fix", cause.fix))
    if cause.requirement and cause.kind != "deprecated":
        verb = (
            "pin" if not cause.needs_upgrade else "install" if cause.kind == "environment" else "upgrade to"
        )
        facts.append(("Or" if facts else "Fix", f"{verb} `{cause.requirement}`"))
    return facts


def _dependencies(cause: Diagnosis, places: Sequence[Frame]) -> list[str]:
    packages = (place.package for place in places if cause.kind != "environment")
    return list(dict.fromkeys(filter(None, packages)))


def _whose(place: Frame) -> str:
    if place.package is None:
        return "your code"
    return (
        place.package
        if place.package in catalog.library("jax").packages
        else f"the dependency {place.package}"
    )


def _steps(found: LogDiagnosis) -> Iterator[Step]:
    places = [place for tally in found.causes if tally.cause.kind != "environment" for place in tally.places]
    if any(not tally.cause.needs_upgrade and tally.cause.last_working for tally in found.causes):
        yield Step("jaxup upgrade -- COMMAND", "move the code and the pins to releases that work together")
    if any(place.package is None for place in places):
        yield Step("jaxup check", "find the other uses in your code")
    if any(place.package for place in places):
        yield Step("jaxup deps --suggest", "find releases of the dependencies that work")
    elif any(tally.cause.kind == "environment" for tally in found.causes):
        yield Step("jaxup deps", "check that the installed packages fit each other")
    if found.unrecognised and not found.causes:
        yield Step("jaxup check", "look for changes that raise no error of their own")
        yield Step("jaxup verify --bisect -- COMMAND", "find the first release on which a command fails")


def _quoted(text: str) -> Span:
    return verbatim(text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}...")
