"""The causes in a log, in words and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jaxup import catalog
from jaxup.explain.causes import Cause, sentences
from jaxup.explain.frames import Frame
from jaxup.explain.log import Explanation, Tally
from jaxup.explain.sheet import Fact, Section, Sheet
from jaxup.report.summary import Step
from jaxup.wording import plural

_PLACES_SHOWN = 3
_LONGEST_QUOTE = 300


def log_sheet(found: Explanation) -> Sheet:
    sections = [_section(tally) for tally in found.causes]
    others = [Fact(f"{count:,}x", _short(text), True) for text, count in found.unrecognised.items()]
    others += [Fact("and", f"{found.more_unrecognised:,} more")] if found.more_unrecognised else []
    if others:
        sections.append(Section("not recognised: jaxup knows no release change that explains this", others))
    elif not sections:
        sections.append(Section("not recognised: jaxup finds no Python error or deprecation of JAX in this"))
    return Sheet(sections, list(_steps(found)))


def log_json(found: Explanation) -> dict[str, object]:
    return {
        "causes": [
            {**cause_json(tally.cause, tally.places), "error": tally.error, "count": tally.count or 1}
            for tally in found.causes
        ],
        "unrecognised": [{"error": text, "count": count} for text, count in found.unrecognised.items()],
        "more_unrecognised": found.more_unrecognised,
    }


def cause_json(cause: Cause, places: Sequence[Frame] = ()) -> dict[str, object]:
    return {
        "library": cause.library,
        "symbol": cause.symbol,
        "kind": cause.kind,
        "summary": cause.summary,
        "assumes": cause.assumes or None,
        "last_working": cause.last_working,
        "fails_from": cause.fails_from,
        "culprit": places[0].place if places else None,
        "advice": sentences(*(fact.text for fact in _remedies(cause, places))),
        "requirement": cause.requirement,
        "places": [
            {"package": place.package, "path": place.path, "line": place.line, "source": place.source}
            for place in places
        ],
    }


def _section(tally: Tally) -> Section:
    cause = tally.cause
    times = f" ({plural(tally.count, 'time')})" if tally.count > 1 else ""
    facts = [Fact("Log", _short(tally.error), True)]
    for place in tally.places[:_PLACES_SHOWN]:
        facts.append(Fact("Where", f"{place.place}, in {_whose(place)}", True))
        facts += [Fact("", _short(place.source), True)] if place.source else []
    if more := tally.places[_PLACES_SHOWN:]:
        facts.append(Fact("Also", ", ".join(place.place for place in more), True))
    if cause.last_working:
        verb = "Works" if cause.kind == "deprecated" else "Worked"
        facts.append(Fact(verb, f"through {cause.library} {cause.last_working}"))
    facts += [Fact("Only if", cause.assumes)] if cause.assumes else []
    title = f"probably: {cause.summary}" if cause.assumes else cause.summary
    severity = "warning" if cause.kind == "deprecated" else "error"
    return Section(title + times, [*facts, *_remedies(cause, tally.places)], severity)


def _remedies(cause: Cause, places: Sequence[Frame]) -> list[Fact]:
    dependencies = _dependencies(cause, places)
    facts = []
    if dependencies and not cause.needs_upgrade:
        names = " and ".join(f"`{name}`" for name in dependencies)
        facts.append(Fact("Fix", f"upgrade {names}, if a later release has mended this"))
    if cause.fix:
        is_theirs = facts and all(place.package for place in places)
        facts.append(Fact("Its fix" if is_theirs else "Fix", cause.fix))
    if cause.requirement and cause.kind != "deprecated":
        verb = (
            "pin" if not cause.needs_upgrade else "install" if cause.kind == "environment" else "upgrade to"
        )
        facts.append(Fact("Or" if facts else "Fix", f"{verb} `{cause.requirement}`"))
    return facts


def _dependencies(cause: Cause, places: Sequence[Frame]) -> list[str]:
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


def _steps(found: Explanation) -> Iterator[Step]:
    places = [place for tally in found.causes if tally.cause.kind != "environment" for place in tally.places]
    if any(place.package is None for place in places):
        yield Step("jaxup check", "find the other uses in your code")
    if any(place.package for place in places):
        yield Step("jaxup deps --suggest", "find releases of the dependencies that work")
    elif any(tally.cause.kind == "environment" for tally in found.causes):
        yield Step("jaxup deps", "check that the installed packages fit each other")
    if found.unrecognised and not found.causes:
        yield Step("jaxup check", "look for changes that raise no error of their own")
        yield Step("jaxup verify --bisect -- COMMAND", "find the first release on which a command fails")


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."
