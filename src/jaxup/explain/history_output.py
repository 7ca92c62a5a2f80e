"""A name's history, in words and as JSON."""

from __future__ import annotations

from collections.abc import Sequence

from jaxup.catalog import release_sets
from jaxup.explain.history import History
from jaxup.explain.log_output import cause_json
from jaxup.explain.sheet import Fact, Section, Sheet
from jaxup.report.terminal import Style
from jaxup.report.timeline import Row, timeline

_HINTS_SHOWN = 3


def history_sheet(history: History, style: Style) -> Sheet:
    library = history.library
    facts = [Fact("Works", release_sets.describe(library, history.works))]
    facts += [Fact("Warns", release_sets.describe(library, history.warns))] if history.warns else []
    if history.fix:
        has_ended = (history.missing | history.warns) & library.newest
        facts.append(Fact("Fix" if has_ended else "Better", history.fix))
    facts += (Fact("Note", note) for note in _notes(history))
    rows = [Row("works", history.works, history.missing)]
    rows += [Row("warns", history.warns)] if history.warns else []
    picture = timeline(library, library.all, rows, style) if history.missing | history.warns else ""
    sections = [Section(_title(history), facts, picture=picture)]
    if history.events:
        changes = [Fact(release_sets.version(library, event.release), event.text) for event in history.events]
        sections.append(Section("History", changes))
    if history.hints:
        hints = sorted(history.hints.items(), key=lambda pair: pair[1])[-_HINTS_SHOWN:]
        said = [Fact(release_sets.version(library, release_sets.oldest(on)), text) for text, on in hints]
        sections.append(Section(f"What {library.name} said", said))
    return Sheet(sections)


def history_json(history: History) -> dict[str, object]:
    library = history.library
    return {
        "causes": [cause_json(history.cause)] if history.cause else [],
        "name": {
            "library": library.name,
            "symbol": history.symbol,
            "kind": history.kind,
            "works_on": library.names(history.works),
            "warns_on": library.names(history.warns),
            "missing_on": library.names(history.missing),
            "events": [
                {"release": release_sets.version(library, event.release), "change": event.text}
                for event in history.events
            ],
            "hints": [{"releases": library.names(on), "text": text} for text, on in history.hints.items()],
            "advice": history.fix or None,
            "notes": _notes(history),
        },
    }


def unknown_sheet(written: str, near: Sequence[str]) -> Sheet:
    facts = [Fact("Did you mean", ", ".join(f"`{name}`" for name in near))] if near else []
    return Sheet([Section(f"not recognised: `{written}` is no rule, and is in no known release", facts)])


def _title(history: History) -> str:
    if history.cause:
        return history.cause.summary
    article = "an" if history.kind == "attribute" else "a"
    return f"`{history.symbol}` is {article} {history.kind} of {history.library.name}"


def _notes(history: History) -> list[str]:
    library = history.library
    is_read = any(event.release & ~library.ran for event in history.events)
    unrun = release_sets.phrase(library, library.all & ~library.ran)
    read = f"{library.name} {unrun} were read from source, not run"
    return [*history.notes, *([read] if is_read else [])]
