"""Lays out a document for a terminal: the `full` and `concise` formats."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jaxup.findings import Finding
from jaxup.report.console import Style, printable
from jaxup.report.document import (
    Block,
    Bullets,
    Code,
    Document,
    Facts,
    Findings,
    Lines,
    Section,
    Span,
    Step,
    Table,
    Text,
    Timeline,
    spans,
)
from jaxup.report.excerpt import display_width, excerpt

_RULE_WIDTH = 72
_WIDEST = 110


def render(document: Document, style: Style, *, concise: bool = False) -> str:
    """With `concise`, each finding takes one line."""
    ending = Lines([*document.context, *filter(spans, [document.headline]), *document.conclusions])
    paragraphs = list(_paragraphs([*document.body, ending], style, concise))
    if document.steps:
        paragraphs.append(_steps(document.steps, style))
    return "\n".join(paragraphs)


def _paragraphs(blocks: Sequence[Block], style: Style, concise: bool) -> Iterator[str]:
    """Each ends in a newline, and an empty line goes between them."""
    for block in blocks:
        if isinstance(block, Section):
            inner = list(_paragraphs(block.blocks, style, concise))
            if block.is_minor:
                inner[:1] = [f"{_line(block.title, style)}\n{''.join(inner[:1])}"]
            else:
                yield _ruled(block.title, style)
            yield from inner
        elif isinstance(block, Findings) and not concise:
            yield from _snippets(block.findings, style)
        elif lines := list(_lines(block, style)):
            yield "\n".join(lines) + "\n"


def _lines(block: Block, style: Style) -> Iterator[str]:
    match block:
        case Lines(lines):
            yield from (_line(line, style) for line in lines)
        case Facts():
            yield from _facts(block, style)
        case Bullets(items):
            for text, details in items:
                yield f"  {_line(text, style)}"
                yield from (f"      {_line(detail, style)}" for detail in details)
        case Table():
            yield from _table(block, style)
        case Code(text, _):
            yield from (f"  {printable(line)}" for line in text.expandtabs(4).splitlines())
        case Findings(findings):
            for finding in findings:
                mark = f" {style.dim}[{finding.fix.safety} fix]{style.reset}" if finding.fix else ""
                location = style.paint(printable(finding.location), "strong")
                yield f"{location}: {_message(finding, style)}{mark}"
        case Timeline():
            from jaxup.report.timeline import draw

            yield from draw(block, style)


def _line(text: Text, style: Style) -> str:
    return "".join(
        style.paint(printable(span.text), span.tone)
        if span.tone or span.is_verbatim
        else style.prose(span.text)
        for span in spans(text)
    )


def _width(text: Text) -> int:
    return display_width(_line(text, Style()))


def _ruled(title: Text, style: Style) -> str:
    rule = "-" * (_RULE_WIDTH - _width(title))
    return f"{style.paint(_line(title, style), 'strong')} {style.paint(rule, 'dim')}\n"


def _facts(block: Facts, style: Style) -> Iterator[str]:
    import shutil

    margin = max((_width(label) for label, _ in block.facts), default=0) + 2
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST) - margin - 2
    for label, text in block.facts:
        for index, line in enumerate(_wrapped(text, width) if isinstance(text, str) else [text]):
            shown = printable("" if index else label).ljust(margin)
            yield f"  {style.paint(shown, 'dim')}{_line(line, style)}"


def _wrapped(prose: str, width: int) -> list[Text]:
    """Break prose into lines. Code stays on one line, so that it can be copied."""
    import textwrap

    pieces = printable(prose).split("`")
    pieces[1::2] = [piece.replace(" ", "\0") for piece in pieces[1::2]]
    lines = textwrap.wrap("`".join(pieces), max(width, 20), break_long_words=False, break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines]


def _table(table: Table, style: Style) -> Iterator[str]:
    header = [[Span(title, "dim") for title in table.header]] if table.needs_header else []
    rows: list[Sequence[Text | int]] = [*header, *table.rows]
    # Without colour, code keeps its backticks, so the width depends on the style.
    shown = [[f"{cell:,}" if isinstance(cell, int) else _line(cell, style) for cell in row] for row in rows]
    used = [[display_width(style.strip(cell)) for cell in row] for row in shown]
    widths = [max(column) for column in zip(*used, strict=True)]
    for row, texts, lengths in zip(rows, shown, used, strict=True):
        cells = [
            " " * (width - length) + text if isinstance(cell, int) else text + " " * (width - length)
            for cell, text, length, width in zip(row, texts, lengths, widths, strict=True)
        ]
        yield "  ".join(["", *cells]).rstrip()


def _steps(steps: Sequence[Step], style: Style) -> str:
    lines = [style.paint("Next:", "strong")]
    width = max(len(step.command) for step in steps)
    fits = width + max(len(step.purpose) for step in steps) <= _RULE_WIDTH
    for step in steps:
        typed = f"  {style.bold}{style.cyan}{printable(step.command)}{style.reset}"
        comment = f"  {style.dim}# {printable(step.purpose)}{style.reset}"
        lines += [typed + " " * (width - len(step.command)) + comment] if fits else [comment, typed]
    return "\n".join(lines) + "\n"


def _snippets(findings: Sequence[Finding], style: Style) -> Iterator[str]:
    """Each finding with its source line, the span marked, and the fix on offer."""
    bold, dim, reset = style.bold, style.dim, style.reset
    width = max(4, len(str(max((finding.line for finding in findings), default=0))) + 1)
    gutter = " " * width
    # Thousands of findings share a few messages.
    wordings: dict[tuple[object, ...], tuple[str, str, str]] = {}
    for finding in findings:
        key = finding.severity, finding.rule, finding.message, finding.fix, finding.floor
        if key not in wordings:
            wordings[key] = (
                _message(finding, style),
                style.code_for(finding.severity),
                _offer(finding, gutter, style),
            )
        message, colour, offer = wordings[key]
        before, span, after = excerpt(finding.source_line, finding.column, finding.end_column)
        marks = f"{' ' * display_width(before)}{colour}{'^' * (display_width(span) or 1)}{reset}"
        yield (
            f"{bold}{printable(finding.location)}{reset}: {message}\n"
            f"{dim}{str(finding.line).rjust(width)} |{reset} {before}{bold}{span}{reset}{after}\n"
            f"{dim}{gutter} |{reset} {marks}\n{offer}"
        )


def _message(finding: Finding, style: Style) -> str:
    label = style.paint(f"{finding.severity}[{finding.rule}]", finding.severity)
    return f"{label} {style.prose(finding.message)}"


def _offer(finding: Finding, gutter: str, style: Style) -> str:
    if not finding.offer:
        return ""
    label, description = finding.offer
    colour = style.green if finding.has_safe_fix else style.yellow
    return f"{gutter} {style.dim}={style.reset} {colour}{label}:{style.reset} {style.prose(description)}\n"
