"""A file of accepted findings, so that only new ones are reported.

A finding is known by its file, rule, symbol and the text of its line, so it may move or be indented.
"""

from __future__ import annotations

import json
import os
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from jaxup.catalog.profiles import WARN_WHEN_RUN
from jaxup.errors import JaxupError
from jaxup.findings import Finding
from jaxup.project.text import relative_path
from jaxup.source.files import read_file, write_file

VERSION = 1
_VERSION_KEY = "jaxup_baseline"
_LONGEST_CODE = 160


class _Key(NamedTuple):
    path: str
    rule: str
    symbol: str
    code: str


def new_findings(path: str, findings: Sequence[Finding]) -> list[Finding]:
    """The findings that the baseline at `path` doesn't hold. It accepts as many repeats as it recorded."""
    if not os.path.lexists(path):
        raise JaxupError(f"{path}: no such baseline; record one with --write-baseline")
    try:
        accepted = _parse(read_file(path))
    except JaxupError as error:
        raise JaxupError(f"{path}: {error}") from None
    new = []
    for finding, key in zip(findings, _keys(path, findings), strict=True):
        accepted[key] -= 1
        if accepted[key] < 0:
            new.append(finding)
    return new


def write_baseline(
    path: str, findings: Sequence[Finding], checked: Mapping[str, Collection[str]] | None = None
) -> None:
    """Record the findings. Given the rules `checked` in each file, keep the other entries."""
    try:
        old = read_file(path) if os.path.exists(path) else None
        if old and old.strip() and _VERSION_KEY.encode() not in old:
            raise JaxupError("is not a jaxup baseline, so it was not overwritten")
        counts = Counter(_keys(path, findings))
        if old and old.strip() and checked is not None:
            directory = os.path.dirname(path)
            done = {relative: checked[file] for file, relative in _relative(path, checked).items()}
            for key, count in _parse(old).items():
                if key.rule not in done.get(key.path, ()) and os.path.exists(
                    os.path.join(directory, key.path)
                ):
                    counts[key] = count
        lines = [json.dumps({**key._asdict(), "count": count}) for key, count in sorted(counts.items())]
        entries = ",".join(f"\n    {line}" for line in lines)
        write_file(
            path, old, f'{{\n  "{_VERSION_KEY}": {VERSION},\n  "findings": [{entries}\n  ]\n}}\n'.encode()
        )
    except JaxupError as error:
        raise JaxupError(f"{path}: {error}") from None


def _parse(data: bytes) -> Counter[_Key]:
    counts: Counter[_Key] = Counter()
    try:
        baseline = json.loads(data)
        if (version := baseline[_VERSION_KEY]) != VERSION:
            raise JaxupError(
                f"has baseline format {version!r}, and this jaxup reads {VERSION}; upgrade jaxup"
            )
        for entry in baseline["findings"]:
            key = _Key(*(str(entry[field]) for field in _Key._fields))
            counts[_under_present_rule(key)] += int(entry["count"])
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        where = f" (line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
        raise JaxupError(f"is not a valid baseline{where}; delete it and use --write-baseline") from None
    return counts


def _under_present_rule(key: _Key) -> _Key:
    """jaxup 0.1.0 recorded the old spellings that warn as `legacy`."""
    warns = key.rule == "legacy" and key.symbol.startswith(tuple(WARN_WHEN_RUN))
    return key._replace(rule="deprecated") if warns else key


def _keys(baseline: str, findings: Sequence[Finding]) -> list[_Key]:
    paths = _relative(baseline, {finding.path for finding in findings})
    return [
        _under_present_rule(_Key(paths[f.path], f.rule, f.symbol, _code(f.source_line))) for f in findings
    ]


def _relative(baseline: str, paths: Iterable[str]) -> dict[str, str]:
    directory = os.path.realpath(os.path.dirname(baseline))
    return {path: relative_path(os.path.realpath(path), directory).replace(os.sep, "/") for path in paths}


@lru_cache(maxsize=1)
def _code(line: str) -> str:
    code = " ".join(line.split())
    if len(code) <= _LONGEST_CODE:
        return code
    return f"{code[:_LONGEST_CODE]}... {zlib.crc32(code.encode(errors='replace')):08x}"
