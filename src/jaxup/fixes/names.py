"""The fix for a name in an expression: writing its successor in its place."""

from __future__ import annotations

from collections.abc import Iterator

from jaxup.catalog.changes.kinds import PRIVATE_WILL_DO, Move, Template
from jaxup.catalog.lookup import is_private, lookup
from jaxup.catalog.reach import Reach, releases_in
from jaxup.catalog.signatures import signatures_stay
from jaxup.catalog.successors import advice_for, successors
from jaxup.catalog.versions import version_key
from jaxup.fixes.hazards import hazard
from jaxup.fixes.importer import spell, unavailable
from jaxup.fixes.limits import within_limits
from jaxup.fixes.plan import Declined, Plan, Remedy, left_to_a_person, using
from jaxup.semantic.resolver import resolve_name
from jaxup.semantic.uses import Use
from jaxup.source.document import Edit


def advice_on(use: Use, target: Reach) -> str | None:
    return advice_for(use.name, releases_in(use.reach & target, use.name.library))


def without_private_floor(remedy: Remedy, move: Move, new: str) -> Remedy:
    """A private name is not worth a higher requirement."""
    is_inside = is_private(new) or PRIVATE_WILL_DO in move.assumes
    return Declined("") if is_inside and isinstance(remedy, Declined) and remedy.floor else remedy


def rewrites_of(use: Use, target: Reach) -> list[Move | Template]:
    releases = releases_in(use.reach & target, use.name.library)
    return [change for change in successors(use.name, releases) if isinstance(change, Move | Template)]


def first_plan(remedies: Iterator[Remedy]) -> Remedy:
    """The first plan; else the refusal with the lowest floor; else the first that gives a reason."""
    refusals = []
    for remedy in remedies:
        if isinstance(remedy, Plan):
            return remedy
        refusals += [remedy] if remedy.advice else []
    if refusals and all(refusal.floor for refusal in refusals):
        return min(refusals, key=lambda refusal: version_key(refusal.floor or ""))
    return next((refusal for refusal in refusals if not refusal.floor), Declined(""))


def for_expression(use: Use, target: Reach) -> Remedy:
    return first_plan(
        remedy for change in rewrites_of(use, target) for remedy in _attempts(change, use, target)
    )


def _attempts(change: Move | Template, use: Use, target: Reach) -> Iterator[Remedy]:
    assumes = within_limits(change, use, target)
    if isinstance(assumes, Declined):
        yield assumes
    elif isinstance(change, Template) and change.deletes:
        from jaxup.fixes.deletions import delete_statement

        yield delete_statement(change, use)
    elif isinstance(change, Template) and change.is_value:
        from jaxup.fixes.values import substitute

        yield substitute(change, use, target)
    elif isinstance(change, Template):
        from jaxup.fixes.templates import expand

        yield expand(change, use, target)
    else:
        for new in change.new:
            remedy = with_adapted_calls(replace(use, new, target, assumes), change, [(use, new)], target)
            if isinstance(remedy, Plan) and change.only_annotates:
                from jaxup.fixes.unions import without_repeats

                remedy = without_repeats(remedy, use, new)
            yield without_private_floor(remedy, change, new)


def with_adapted_calls(remedy: Remedy, move: Move, uses: list[tuple[Use, str]], target: Reach) -> Remedy:
    if isinstance(remedy, Declined) or all(
        signatures_stay(use.name, new, releases_in(target, use.name.library)) for use, new in uses
    ):
        return remedy
    from jaxup.fixes.moved_calls import with_calls

    return with_calls(remedy, move, uses, target)


def replace(use: Use, dotted: str, target: Reach, assumes: str = "") -> Remedy:
    """Write another name in the place of the use's symbol."""
    if refusal := unavailable(dotted, use.reach & target):
        return refusal
    plan = using(dotted)._replace(assumes=assumes)
    obstacle = hazard(use)
    if not obstacle and use.reference.starred and (short := _from_same_star(use, dotted, target)):
        return plan._replace(edits=(Edit(*use.span, short),))
    spelling = Declined(obstacle) if obstacle else spell(dotted, use, target)
    if isinstance(spelling, Declined):
        return left_to_a_person(plan, spelling.advice)
    renames = (use.module.code[slice(*use.span)].decode(), spelling.text), (use.name.symbol, dotted)
    return plan._replace(
        edits=(Edit(*use.span, spelling.text),), additions=spelling.additions, renames=renames
    )


def _from_same_star(use: Use, dotted: str, target: Reach) -> str | None:
    module, _, short = dotted.rpartition(".")
    name = lookup(module, short, (), True)
    if module != use.reference.module or name is None or use.reached_on(target) & ~name.holds_on:
        return None
    resolution = resolve_name(use.module, short, use.ancestors)
    return short if [reference.dotted for reference in resolution.references] == [dotted] else None
