"""What happened to a name, a member or an option, release by release."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from jaxup.catalog import release_sets
from jaxup.catalog.changes.call_kinds import CallChange, Keyword, Positions
from jaxup.catalog.facts import Option, Releases
from jaxup.catalog.parameters import Parameters
from jaxup.catalog.signatures import Signatures, takes_all_of
from jaxup.explain.replacements import fix_for_call
from jaxup.wording import plural

if TYPE_CHECKING:
    from jaxup.catalog import Library


class Event(NamedTuple):
    release: Releases
    text: str


def presence(library: Library, works: Releases, warns: Releases, missing: Releases) -> Iterator[Event]:
    """Releases that are in none of the sets are skipped."""
    previous = None
    for one in release_sets.each(works | missing):
        state = "missing" if one & missing else "warns" if one & warns else "works"
        if previous == "missing" and state != "missing":
            yield Event(one, "back" if works & (one - 1) else "added")
        if state == "warns" and previous != "warns":
            yield Event(one, "deprecated")
        elif state == "missing" and previous not in ("missing", None):
            yield Event(one, "removed")
        elif state == "works" and previous == "warns" and one & library.ran:
            yield Event(one, "no longer warns")
        previous = state


def signature_events(
    versions: Sequence[tuple[Parameters, Releases]], *, breaking: bool = False
) -> Iterator[Event]:
    """With `breaking`, only the changes that a working call can run into."""
    in_order = sorted(
        ((one, taken) for taken, on in versions for one in release_sets.each(on)), key=lambda pair: pair[0]
    )
    for (_, old), (one, new) in pairwise(in_order):
        if old is not new and not (breaking and takes_all_of(new, old)):
            told = list(_differences(old, new, with_additions=not breaking))
            yield from [Event(one, "; ".join(told))] if told else ()


def written_changes(callee: Signatures) -> list[CallChange]:
    changes: list[CallChange] = [*callee.keywords.values(), *callee.required.values()]
    return [*changes, callee.positions] if callee.positions else changes


def call_events(library: Library, change: CallChange) -> Iterator[Event]:
    """What a signature doesn't show."""
    if isinstance(change, Positions):
        subject = f"passing more than {plural(change.most, 'argument')} by position"
    else:
        subject = f"passing `{change.old}`" if isinstance(change, Keyword) else f"omitting `{change.keyword}`"
    for version, what in (getattr(change, "warns", ""), "is deprecated"), (change.fails, "no longer works"):
        if version and (since := library.since(version)):
            yield Event(release_sets.oldest(since), f"{subject} {what}: {fix_for_call(change)}")


def default_events(library: Library, option: Option) -> Iterator[Event]:
    defaults = sorted(_by_release(option.default, library.ran))
    for (_, old), (one, new) in pairwise(defaults):
        if old != new:
            yield Event(one, f"the default is `{new}`, and was `{old}`")


def _by_release(values: Mapping[str, Releases], among: Releases) -> Iterator[tuple[Releases, str]]:
    return ((one, value) for value, on in values.items() for one in release_sets.each(on & among))


def _differences(old: Parameters, new: Parameters, *, with_additions: bool) -> Iterator[str]:
    # Nobody can tell if a positional-only parameter gets another name.
    unnamed = {*old.positional[: old.positional_only], *new.positional[: new.positional_only]}
    kept = [name for name in old.names if name in new.names]
    required = [name for name in new.names if name not in new.defaults and name in old.defaults]
    added = [name for name in new.names if name not in old.names]
    if len(kept) == len(old.names) and not (old.star or old.double_star):
        required = [
            name for name in new.names if name in required or (name in added and name not in new.defaults)
        ]
    groups = {
        "drops {}": [name for name in old.keywords if name not in new.names and not new.double_star],
        "adds {}": [
            name for name in added if with_additions and name not in unnamed and name not in required
        ],
        "takes {} only by position": [
            name for name in kept if name in old.keywords and name not in new.keywords
        ],
        "takes {} only by keyword": [
            name for name in kept if name in old.positional and name in new.keyword_only
        ],
        "requires {}": required,
    }
    for wording, names in groups.items():
        if names:
            yield wording.format(", ".join(f"`{name}`" for name in names))
    both = [name for name in old.positional if name in new.positional]
    if moved := [name for name in both if old.positional.index(name) != new.positional.index(name)]:
        yield f"moves `{moved[0]}` to position {new.positional.index(moved[0]) + 1}"
    if old.double_star and not new.double_star:
        yield f"drops `**{old.double_star}`"
