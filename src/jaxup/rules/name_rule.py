"""What the rules that judge a name have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import Name, Step
from jaxup.catalog.reach import Reach, releases_in
from jaxup.findings import Severity
from jaxup.fixes.plan import Remedy
from jaxup.rules.rule import Diagnostic, Rule
from jaxup.semantic.uses import Use


def name_rule(
    name: str,
    page: str | None,
    concern: Callable[[Name, Sequence[Step]], Releases],
    judge: Callable[[Use, Releases, Reach], Diagnostic | None],
) -> Rule:
    """`concern` gives the releases on which written steps are at fault; `judge` gets those reached."""

    def is_watched(found: Name, first_written: int, target: Reach) -> bool:
        written = found.steps[first_written:]
        return bool(written and concern(found, written) & releases_in(target, found.library))

    def check(use: Use, target: Reach) -> Iterator[Diagnostic]:
        releases = (
            concern(use.name, use.written) & releases_in(target, use.name.library) if use.written else 0
        )
        if (
            releases
            and (releases := releases & use.reached_on(target))
            and (found := judge(use, releases, target))
        ):
            yield found

    return Rule(name, page, is_watched, check, judges_name=True)


def is_provided_for(use: Use) -> bool:
    """Whether the code copes with the name's absence, by catching the error or by supplying the name."""
    return use.is_caught or use.is_patched


def will_break(use: Use) -> bool:
    """Whether the newest release, in the target or beyond it, gets here and fails for want of the name."""
    library = use.name.library
    return bool(use.missing & releases_in(use.reach, library) & library.newest) and not is_provided_for(use)


def diagnostic(rule: str, use: Use, message: str, fails_on: Releases, remedy: Remedy | None) -> Diagnostic:
    """An error if it fails on some release, unless the code never runs."""
    is_error = fails_on and use.when != "never"
    name = use.name
    severity: Severity = "error" if is_error else "warning"
    return Diagnostic(
        rule, severity, use.span, name.library, name.symbol, message, fails_on, use.when, remedy
    )
