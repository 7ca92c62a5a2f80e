"""The report that every command builds, and that `terminal` and `markdown` lay out.

It holds no markup, so users' text can go anywhere in it: the renderers escape everything.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from jaxup.findings import Finding

if TYPE_CHECKING:
    from jaxup.catalog import Library
    from jaxup.catalog.facts import Releases

Tone: TypeAlias = Literal["", "strong", "dim", "good", "error", "warning", "note"]


class Span(NamedTuple):
    """Text with emphasis."""

    text: str
    tone: Tone = ""
    is_verbatim: bool = False
    """Somebody else's text, such as a path or a log's line. Backticks in it mean nothing."""


Text: TypeAlias = "str | Span | list[Text]"
"""One line. In a plain string, what stands in backticks is code. A list is joined with nothing between."""


class Lines(NamedTuple):
    """Sentences, each on a line of its own."""

    lines: Sequence[Text]


class Facts(NamedTuple):
    """Labelled values. One with an empty label continues the one before."""

    facts: Sequence[tuple[str, Text]]


class Item(NamedTuple):
    """An entry of a list, and the lines that stand under it."""

    text: Text
    details: Sequence[Text] = ()


class Bullets(NamedTuple):
    items: Sequence[Item]


class Table(NamedTuple):
    """Numbers are aligned to the right."""

    header: Sequence[str]
    rows: Sequence[Sequence[Text | int]]
    needs_header: bool = True
    """False if the cells speak for themselves, so that a terminal can do without the header."""


class Code(NamedTuple):
    """Lines that are shown as they are, such as a diff."""

    text: str
    language: str = ""


class Findings(NamedTuple):
    """Shown with their source lines, one to a line, or as a table."""

    findings: Sequence[Finding]


class Bar(NamedTuple):
    """One row of a timeline."""

    label: str
    releases: Releases
    failing: Releases = 0
    note: str = ""


class Timeline(NamedTuple):
    """Sets of releases, drawn one above another. Only a terminal shows it, so say the same in words too."""

    library: Library
    shown: Releases
    bars: Sequence[Bar]
    meaning: str = ""
    """What a filled bar stands for. With it, a legend is drawn."""
    note: str = ""


class Section(NamedTuple):
    title: Text
    blocks: Sequence[Block] = ()
    is_minor: bool = False
    """In a terminal, the title is a plain line right above the blocks, with no rule."""


Block: TypeAlias = Section | Lines | Facts | Bullets | Table | Code | Findings | Timeline


class Step(NamedTuple):
    """A shell command to run next, and what it would do."""

    command: str
    purpose: str


class Document(NamedTuple):
    """A terminal shows the body first, so that the outcome is left on the screen. Markdown shows it last."""

    title: str
    """The command, such as `jaxup deps`."""
    body: Sequence[Block] = ()
    context: Sequence[Text] = ()
    """What was judged and against what, and notices."""
    headline: Text = ""
    """The outcome, in a sentence."""
    conclusions: Sequence[Text] = ()
    steps: Sequence[Step] = ()
    problems: Sequence[str] = ()
    """What could not be read or run. They go to standard error, and Markdown lists them too."""


def verbatim(text: str, tone: Tone = "") -> Span:
    return Span(text, tone, True)


def labelled(label: str, text: Text, tone: Tone = "strong") -> Text:
    """`Label: text`."""
    return [Span(f"{label}:", tone), " ", text]


def notice(text: str) -> Text:
    return labelled("Notice", text, "warning")


def located(finding: Finding, message: str) -> Text:
    """`path:line:column: message`."""
    return [verbatim(finding.location, "dim"), ": ", message]


def spans(text: Text) -> list[Span]:
    """The pieces of a line that aren't empty."""
    if isinstance(text, list):
        return [span for part in text for span in spans(part)]
    span = text if isinstance(text, Span) else Span(text)
    return [span] if span.text else []
