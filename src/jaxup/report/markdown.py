"""Lays out a document as Markdown, for a job summary or a pull request. Users' text stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from jaxup.findings import Finding
from jaxup.report.console import printable
from jaxup.report.document import (
    Block,
    Bullets,
    Code,
    Document,
    Facts,
    Findings,
    Item,
    Lines,
    Section,
    Table,
    Text,
    labelled,
    spans,
    verbatim,
)

# GitHub drops a job summary of over 1 MiB.
_MOST_ROWS = 500


def render(document: Document) -> str:
    """The outcome first, then the next commands, then the details."""
    blocks: list[Block] = [Lines([document.headline, *document.conclusions, *document.context])]
    if document.steps:
        blocks.append(
            Code("\n".join(printable(f"{command}  # {purpose}") for command, purpose in document.steps), "sh")
        )
    if document.problems:
        blocks.append(Section("Not covered", [Bullets([Item(problem) for problem in document.problems])]))
    paragraphs = _paragraphs(Section(document.title, [*blocks, *document.body]), 2)
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _paragraphs(block: Block, level: int) -> Iterator[str]:
    match block:
        case Section(title, blocks, _):
            yield f"{'#' * level} {_line([span._replace(tone='') for span in spans(title)])}"
            for inner in blocks:
                yield from _paragraphs(inner, level + 1)
        case Lines(lines):
            yield from map(_line, lines)
        case Facts(facts):
            yield "\n".join(
                f"- {_line(labelled(label, text))}" if label else f"  - {_line(text)}"
                for label, text in facts
            )
        case Bullets(items):
            yield "\n".join(
                "\n  - ".join([f"- {_line(text)}", *map(_line, details)]) for text, details in items
            )
        case Table(header, rows, _) if rows:
            cells = (
                [f"{cell:,}" if isinstance(cell, int) else _line(cell) for cell in row]
                for row in rows[:_MOST_ROWS]
            )
            yield table([escape(title) for title in header], cells)
            if hidden := len(rows[_MOST_ROWS:]):
                yield f"And {hidden:,} more."
        case Code(text, language):
            lines = "\n".join(map(printable, text.expandtabs(4).splitlines()))
            yield f"{_ticks(text, 3)}{language}\n{lines}\n{_ticks(text, 3)}"
        case Findings(findings):
            yield from _paragraphs(Table(("Where", "Rule", "Finding", "Fix"), [*map(_row, findings)]), level)


def _line(text: Text) -> str:
    pieces = []
    for span in spans(text):
        piece = code(span.text) if span.is_verbatim else prose(span.text)
        pieces.append(piece if span.tone in ("", "dim") else f"**{piece.strip()}**")
    # At the start of a line, these would begin a list, a rule or a block of code.
    return re.sub(r"^(\d+(?=[.)] )|(?=[-+]))", r"\1\\", "".join(pieces).lstrip())


def _row(finding: Finding) -> list[Text]:
    label, description = finding.offer or ("", "")
    fix = f"{label.capitalize()}: {description}" if label and not finding.has_safe_fix else description
    return [verbatim(finding.location), finding.rule, finding.message, fix]


def escape(text: str) -> str:
    """`text` on one line, with nothing that Markdown or HTML would act on."""
    return re.sub(r"[\\`*_\[\]<>~&#!$]|:(?=//)", r"\\\g<0>", printable(text)).replace("|", "&#124;")


def code(text: str) -> str:
    """`text` as a code span."""
    text = printable(text)
    ticks = _ticks(text, 1)
    padding = " " if "`" in text or text != text.strip() else ""
    return text and f"{ticks}{padding}{text}{padding}{ticks}"


def prose(text: str) -> str:
    """`text` escaped, with what it holds in backticks kept as code."""
    pieces = re.split(r"(?<!`)`([^`]+)`(?!`)", text)
    return "".join(code(piece) if index % 2 else escape(piece) for index, piece in enumerate(pieces))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table of cells that `escape`, `code` or `prose` made."""

    def row(cells: Sequence[str]) -> str:
        # A bar ends a cell even inside a code span.
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    return "\n".join(map(row, [header, ["---"] * len(header), *rows]))


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
