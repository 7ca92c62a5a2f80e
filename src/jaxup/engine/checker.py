"""The rules, applied to one module."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from jaxup import rules
from jaxup.catalog import Library
from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import Name
from jaxup.catalog.reach import Reach
from jaxup.engine.suppressions import without_suppressed
from jaxup.errors import JaxupError
from jaxup.findings import Finding, Fix
from jaxup.fixes.plan import Declined, Plan, last_resort
from jaxup.rules.rule import Diagnostic, Rule, TextTest
from jaxup.semantic.module import SemanticModel
from jaxup.semantic.screen import Screen
from jaxup.semantic.uses import Use
from jaxup.source.document import Document

_SEVERITY = {"error": 0, "warning": 1, "note": 2}


class Checker:
    """For one target and one choice of rules."""

    def __init__(self, target: Reach, enabled: Collection[str], *, screened: bool = True) -> None:
        """Without the screen every use is judged. That is slower, and must find the same."""
        self.target = target
        self._enabled = enabled
        self._rules = [rules.rule_named(name) for name in rules.needed_for(enabled)]
        self._scans = [rule.scan for rule in self._rules if rule.scan]
        self._watchers = cache(self._find_watchers)
        self._screen = Screen(self._tests) if screened else None

    def _find_watchers(self, name: Name, first_written: int) -> list[tuple[Rule, TextTest]]:
        tests = ((rule, rule.watch(name, first_written, self.target)) for rule in self._rules if rule.watch)
        return [(rule, test) for rule, test in tests if test]

    def _tests(self, name: Name, first_written: int) -> list[TextTest]:
        return [test for _, test in self._watchers(name, first_written)]

    def problems(self, module: SemanticModel) -> list[Diagnostic]:
        """In source order."""
        try:
            uses = self._screen.uses(module) if self._screen else module.finder.everywhere()
            found = [problem for use in uses for problem in self._judge(use)]
            for scan in self._scans:
                found += scan(module, self.target)
        except RecursionError:
            raise JaxupError(f"nests expressions more than {sys.getrecursionlimit() // 4} deep") from None
        found = [problem for problem in found if problem.rule in self._enabled]
        kept = without_suppressed(module, _one_for_each_fault(found), self._enabled)
        return sorted(kept, key=lambda problem: (problem.span, problem.rule, problem.symbol))

    def _judge(self, use: Use) -> Iterator[Diagnostic]:
        is_judged = False
        watching = self._watchers(use.name, use.first_written)
        for rule in [rule for rule, _ in watching] if self._screen else self._rules:
            if rule.check and not (is_judged and rule.judges_name):
                for problem in rule.check(use, self.target):
                    is_judged = is_judged or rule.judges_name
                    yield problem


def _one_for_each_fault(problems: Iterable[Diagnostic]) -> list[Diagnostic]:
    """An expression with several meanings is judged once for each; the gravest verdict stands for all."""
    merged: dict[tuple[tuple[int, int], str], Diagnostic] = {}
    for problem in sorted(problems, key=lambda each: (_SEVERITY[each.severity], each.symbol)):
        key = problem.span, problem.rule
        first = merged.setdefault(key, problem)
        if first is not problem and first.library is problem.library:
            merged[key] = first._replace(fails_on=first.fails_on | problem.fails_on)
    return _without_restated(list(merged.values()))


def _without_restated(problems: list[Diagnostic]) -> list[Diagnostic]:
    """Where `behaviour` tells why a call fails, no other rule speaks of the same name there."""
    restating: dict[tuple[int, str], list[int]] = {}
    for index, problem in enumerate(problems):
        if problem.rule in ("deprecated", "removed", "signature"):
            restating.setdefault((problem.span[0], problem.symbol), []).append(index)
    kept = dict(enumerate(problems))
    for index, call in enumerate(problems):
        if (
            call.rule == "behaviour"
            and call.fails_on
            and (others := restating.get((call.span[0], call.symbol)))
        ):
            kept[index] = call._replace(fails_on=call.fails_on | kept.pop(others.pop(0)).fails_on)
    return list(kept.values())


@cache
def _release_names(library: Library, releases: Releases) -> tuple[str, ...]:
    return library.names(releases)


def finding(problem: Diagnostic, path: str, document: Document) -> Finding:
    advice, remedy, fix, floor = "", problem.remedy, None, None
    if isinstance(remedy, Plan):
        advice = last_resort(remedy.better, remedy.description)
        assumption = f", assuming that {remedy.assumes}" if remedy.assumes else ""
        fix = Fix("unsafe" if remedy.assumes else "safe", remedy.description + assumption)
    elif isinstance(remedy, Declined):
        advice, floor = remedy.advice, remedy.floor
    return Finding(
        path,
        *document.locate(*problem.span),
        problem.rule,
        problem.severity,
        problem.library.name,
        problem.symbol,
        f"{problem.message}; {advice}" if advice else problem.message,
        _release_names(problem.library, problem.fails_on),
        problem.when,
        fix,
        floor,
        advice,
    )
