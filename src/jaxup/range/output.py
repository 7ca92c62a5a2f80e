"""The formats of `range`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jaxup.catalog import release_sets
from jaxup.findings import Finding
from jaxup.range import wording
from jaxup.range.ranges import Limit, Range, Survey
from jaxup.report import markdown, text
from jaxup.report.as_json import finding_as_json, json_text
from jaxup.report.summary import place
from jaxup.report.terminal import Style, printable
from jaxup.report.timeline import Row, marks, timeline

_MOST_APIS = 3


def full(survey: Survey, arguments: Sequence[str], style: Style) -> str:
    pieces: list[str] = []
    for found in survey.ranges:
        pieces += text.heading(wording.verdict(found), style), "\n", _timeline(found, style), "\n"
        for limit in found.limits:
            shown = [each._replace(floor=None) for each in _one_for_each_api(limit)[:_MOST_APIS]]
            pieces += (
                f"{style.bold}{wording.limit_title(found, limit)}{style.reset}\n",
                *text.snippets(shown, style),
            )
            if hidden := len(limit.findings) - len(shown):
                spec = f"{found.library.name}=={release_sets.version(found.library, limit.release)}"
                more = f"and {hidden:,} more; `jaxup check --target {spec}` lists them"
                pieces.append(f"{style.dim}{more}{style.reset}\n\n")
        if comparison := "".join(_comparison(found, style)):
            pieces += comparison, "\n"
    pieces += *_notices(survey, style), f"{style.prose(wording.caveat(survey))}\n"
    return "".join(pieces) + text.next_steps(wording.next_steps(survey, arguments), style)


def concise(survey: Survey, style: Style) -> str:
    pieces: list[str] = []
    for found in survey.ranges:
        pieces.append(f"{style.bold}{wording.requirement(found.library, found.releases)}{style.reset}\n")
        for limit in found.limits:
            pieces += (
                f"{printable(place(each))}: {style.prose(each.message)}\n"
                for each in _one_for_each_api(limit)
            )
        pieces += _comparison(found, style)
    return "".join([*pieces, *_notices(survey, style)])


def _one_for_each_api(limit: Limit) -> list[Finding]:
    first: dict[str, Finding] = {}
    for finding in limit.findings:
        first.setdefault(finding.symbol, finding)
    return list(first.values())


def _timeline(found: Range, style: Style) -> str:
    library, declared = found.library, found.declared
    rows = [Row("the code", found.releases, library.all)]
    if found.otherwise != found.releases:
        rows.append(Row("mistakes aside", found.otherwise, library.all))
    if declared:
        rows.append(Row("declared", declared.releases, 0, declared.specifier or "any release"))
    for outlook in found.outlooks:
        label = f"with {outlook.flags[-1]}" if outlook.flags else "after fix"
        rows.append(Row(label, outlook.releases, library.all))
    yes, no, _ = marks()
    legend = f"{yes} no known conflict   {no} fails"
    if found.releases & ~library.ran:
        legend += f"   ({release_sets.phrase(library, library.all & ~library.ran)}: known from source only)"
    return f"{timeline(library, library.all, rows, style)}  {style.dim}{legend}{style.reset}\n"


def _comparison(found: Range, style: Style) -> Iterator[str]:
    for gap in wording.gaps_of(found):
        severity = "error" if gap.is_fault else "note"
        sentence = style.prose(wording.gap_sentence(found, gap))
        yield f"{style.severity(severity)}{severity}:{style.reset} {sentence}\n"
    if advice := wording.advice(found):
        yield f"{style.prose(advice)}\n"
    elif found.declared and found.declared.releases and found.releases:
        yield f"{style.green}The code supports every release that the project lets in.{style.reset}\n"


def _notices(survey: Survey, style: Style) -> list[str]:
    return [text.notice(each, style) + "\n" for each in survey.notices]


def as_markdown(survey: Survey, arguments: Sequence[str]) -> str:
    blocks = ["## jaxup range"]
    for found in survey.ranges:
        blocks.append(f"**{markdown.escape(wording.verdict(found))}**")
        points = [
            f"{'**Error:** ' if gap.is_fault else ''}{markdown.prose(wording.gap_sentence(found, gap))}"
            for gap in wording.gaps_of(found)
        ]
        points += filter(None, [markdown.prose(wording.advice(found))])
        blocks += ["\n".join(f"- {point}" for point in points)] if points else []
        for limit in found.limits:
            blocks += markdown.findings_section(wording.limit_title(found, limit), limit.findings)
    blocks += [*map(markdown.notice, survey.notices), markdown.prose(wording.caveat(survey))]
    return "\n\n".join([*blocks, *markdown.next_steps(wording.next_steps(survey, arguments))]) + "\n"


def as_json(survey: Survey) -> str:
    return json_text(
        {
            "libraries": {found.library.name: _range_as_json(found) for found in survey.ranges},
            "notices": survey.notices,
            "files_checked": survey.files_checked,
            "skipped": [skipped._asdict() for skipped in survey.skipped],
        }
    )


def _range_as_json(found: Range) -> dict[str, object]:
    library, declared = found.library, found.declared

    def described(releases: int) -> dict[str, object]:
        specifier = release_sets.specifier(library, releases) if releases else None
        return {"releases": library.names(releases), "specifier": specifier}

    limits = dict.fromkeys(finding for limit in found.limits for finding in limit.findings)
    return {
        **described(found.releases),
        "declared": declared.specifier if declared else None,
        "declared_at": declared.place if declared else None,
        "limits": [finding_as_json(finding) for finding in limits],
        "gaps": [
            {"kind": gap.kind, "fault": gap.is_fault, "releases": library.names(gap.releases)}
            for gap in wording.gaps_of(found)
        ],
        "after_fix": [{"flags": each.flags, **described(each.releases)} for each in found.outlooks],
    }
