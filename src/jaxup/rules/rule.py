"""What a rule is, and what it returns."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from jaxup.catalog.facts import Releases
from jaxup.findings import Severity, When

if TYPE_CHECKING:
    from jaxup.catalog import Library
    from jaxup.catalog.lookup import Name
    from jaxup.catalog.reach import Reach
    from jaxup.fixes.plan import Remedy
    from jaxup.semantic.module import SemanticModel
    from jaxup.semantic.uses import Use

TextTest: TypeAlias = Callable[[bytes, int], bool]
"""Given a file's code and the offset just past a dotted name: might a rule have something to say there?"""


def always(code: bytes, end: int) -> bool:
    return True


class Diagnostic(NamedTuple):
    """A finding before it has a place in a file."""

    rule: str
    severity: Severity
    span: tuple[int, int]
    library: Library
    symbol: str
    message: str
    """What happens and from which release, with no full stop. The remedy's words are added after it."""
    fails_on: Releases
    when: When
    remedy: Remedy | None = None
    topic: str = ""
    """Of a project's problems with the same topic, only the first is reported."""
    settles_topic: bool = False
    """This is no fault, but shows that the project has dealt with the topic."""


class Rule(NamedTuple):
    name: str
    page: str | None
    """Its documentation, in Markdown. The first line is a summary."""
    watch: Callable[[Name, int, Reach], TextTest | None] | None = None
    """Given a name, its first written step and the target: None if no use of it can be a problem.

    Only uses that some rule watches are parsed. The answer is cached, so it may take its time.
    """
    check: Callable[[Use, Reach], Iterable[Diagnostic]] | None = None
    scan: Callable[[SemanticModel, Reach], Iterable[Diagnostic]] | None = None
    """For faults that aren't at a library's name. It gets every file, so it must search before it parses."""
    judges_name: bool = False
    """One fault gives one finding: among these rules, the first with a problem has the last word."""
