"""The fix for a name in an import: moving the import, or replacing every use that goes through it."""

from __future__ import annotations

from collections.abc import Iterator

from jaxup.catalog.changes.kinds import Move, Template
from jaxup.catalog.lookup import lookup_dotted
from jaxup.catalog.reach import Reach
from jaxup.fixes.hazards import hazard
from jaxup.fixes.importer import can_import, is_unused_word, unavailable
from jaxup.fixes.limits import outside_limits
from jaxup.fixes.names import (
    advice_on,
    first_plan,
    for_expression,
    rewrites_of,
    with_adapted_calls,
    without_private_floor,
)
from jaxup.fixes.plan import Addition, Declined, Plan, Remedy, left_to_a_person, using
from jaxup.semantic.dataflow import read_offsets
from jaxup.semantic.import_users import dependents, is_explicit_reexport, is_exported
from jaxup.semantic.uses import Use
from jaxup.source.document import Edit


def for_import(use: Use, target: Reach) -> Remedy:
    binding = use.binding
    assert binding is not None and binding.imported is not None
    if binding.name == "*":
        return Declined("")
    users = dependents(use.module, binding)
    remedy = first_plan(_import_attempts(use, users, target))
    if isinstance(remedy, Plan) and (obstacle := hazard(use)):
        return left_to_a_person(remedy, obstacle)
    return remedy


def _import_attempts(use: Use, users: list[Use], target: Reach) -> Iterator[Remedy]:
    binding = use.binding
    assert binding is not None and binding.imported is not None
    item, module = binding.imported, use.module
    if plan := _no_longer_a_module(use, target):
        yield plan
    moves = list(_import_moves(use, users, target))
    plans = [move for move in moves if isinstance(move, Plan)]
    exported = item.bound_module == item.module and is_exported(module, binding)
    if plans and plans[0].assumes and users and not exported:
        each = _for_each(users, target)
        if isinstance(each, Plan) and not each.assumes:
            yield each
    if plans and (item.alias or plans[0].additions[0].alias is None) and not is_explicit_reexport(binding):
        yield plans[0]
    if exported:
        # `x as x` marks a re-export for type checkers, and `y as x` doesn't.
        fitting = [
            p
            for p in plans
            if not is_explicit_reexport(binding) or p.additions[0].alias == p.additions[0].member
        ]
        yield from fitting or (plans if use.reached_on(target) & use.missing else ())
    elif users and plans and (renamed := _renamed_in_place(use, users, plans[0])):
        yield renamed
    if users:
        remedy = _for_each(users, target)
        if exported and isinstance(remedy, Plan):
            remedy = left_to_a_person(remedy, f"other code may take `{binding.name}` from here")
        yield remedy
        if not is_explicit_reexport(binding):
            yield from plans
    elif not exported:
        yield _unused(use, target)
        yield from plans
    yield from (move for move in moves if isinstance(move, Declined))
    if plans:
        yield left_to_a_person(plans[0], f"`{binding.name}` is re-exported")


def _no_longer_a_module(use: Use, target: Reach) -> Plan | None:
    """`import a.b`, where `b` has become a plain attribute of `a`."""
    binding, reach = use.binding, use.reach & target
    assert binding is not None and binding.imported is not None
    item = binding.imported
    parent, _, short = item.module.rpartition(".")
    if item.member or not parent or can_import(item.module, None, reach) or unavailable(item.module, reach):
        return None
    if not item.alias:
        return Plan(f"import `{parent}`", (), (Addition(parent, None, None, binding),), (binding,))
    addition = Addition(parent, short, None if item.alias == short else item.alias, binding)
    return Plan(f"import it from `{parent}`", (), (addition,), (binding,))


def _import_moves(use: Use, users: list[Use], target: Reach) -> Iterator[Remedy]:
    """Importing each successor under the present name, which leaves the rest of the file alone."""
    binding = use.binding
    assert binding is not None and binding.imported is not None
    item, reach = binding.imported, use.reach & target
    if item.bound_module != item.module:
        return
    for change in rewrites_of(use, target):
        if isinstance(change, Template):
            continue
        if refusal := outside_limits(change, use, users, target):
            yield refusal
            continue
        for new in change.new:
            parent, _, short = new.rpartition(".")
            if refusal := unavailable(new, reach):
                yield without_private_floor(refusal, change, new)
            elif all(_carries_over(user, new, target) for user in users):
                alias = None if binding.name == short and not is_explicit_reexport(binding) else binding.name
                if (item.member is None or not parent) and can_import(new, None, reach):
                    addition = Addition(new, None, None if new == binding.name else binding.name, binding)
                elif parent and parent != "builtins" and can_import(parent, short, reach):
                    addition = Addition(parent, short, alias, binding)
                else:
                    continue
                plan = using(new)._replace(
                    additions=(addition,),
                    removals=(binding,),
                    assumes=change.assumes,
                    renames=((item.dotted, new),),
                )
                remedy = with_adapted_calls(
                    plan, change, [(user, _moved(user, new)) for user in users], target
                )
                yield without_private_floor(remedy, change, new)


def _moved(user: Use, new: str) -> str:
    """What a use stands for once its import has moved."""
    return ".".join((new, *(step.dotted.rpartition(".")[2] for step in user.written)))


def _carries_over(user: Use, new: str, target: Reach) -> bool:
    """Whether what a use reads from a moved module is in the new one too."""
    dotted = _moved(user, new)
    if not user.written or lookup_dotted(dotted) is None:
        return True
    is_successor = any(
        isinstance(change, Move) and dotted in change.new for change in rewrites_of(user, target)
    )
    return is_successor and unavailable(dotted, user.reach & target) is None


def _renamed_in_place(use: Use, users: list[Use], move: Plan) -> Plan | None:
    """`from m import old` becomes `from m import new`, if the successor is in the same module."""
    addition = move.additions[0]
    short = addition.member
    if addition.module != use.reference.module or short is None or not is_unused_word(use.module, short):
        return None
    if any(hazard(user) for user in users):
        return None
    edits = tuple(Edit(user.span[0], user.span[0] + len(user.root.encode()), short) for user in users)
    return move._replace(edits=edits + move.edits, additions=(addition._replace(alias=None),))


def _for_each(users: list[Use], target: Reach) -> Remedy:
    """Replaces every use, after which the import goes as unused. Nested ones wait for the next round."""
    plans: list[Plan] = []
    edited_to = 0
    for user in sorted(users, key=lambda user: user.span):
        remedy = for_expression(user, target)
        if isinstance(remedy, Declined):
            return remedy if remedy.advice or not user.written else _advice_for(user, target)
        if all(edit.start >= edited_to for edit in remedy.edits):
            plans.append(remedy)
            edited_to = max((edit.end for edit in remedy.edits), default=edited_to)
    successors = tuple(dict.fromkeys(each for plan in plans for each in plan.successors))
    descriptions = [using(*successors).description] if successors else []
    descriptions += dict.fromkeys(plan.description for plan in plans if not plan.successors)
    return Plan(
        " and ".join(descriptions),
        tuple(edit for plan in plans for edit in plan.edits),
        tuple(addition for plan in plans for addition in plan.additions),
        successors=successors,
        assumes="; ".join(dict.fromkeys(plan.assumes for plan in plans if plan.assumes)),
        renames=tuple(rename for plan in plans for rename in plan.renames),
    )


def _advice_for(user: Use, target: Reach) -> Declined:
    advice = advice_on(user, target)
    return Declined(advice or "", is_written=advice is not None)


def _unused(use: Use, target: Reach) -> Remedy:
    """An import that fails can't be there for its side effects. One that works may be."""
    binding = use.binding
    assert binding is not None and binding.imported is not None
    item = binding.imported
    if use.name.is_module and not use.reached_on(target) & use.missing:
        return Declined("")
    binds_package = item.bound_module != item.module
    additions = (Addition(item.name, None, None, binding),) if binds_package and _package_is_read(use) else ()
    return Plan("remove the unused import", (), additions, (binding,))


def _package_is_read(use: Use) -> bool:
    binding = use.binding
    assert binding is not None
    imports = use.module.symbols.imports_of(binding.name)
    return any(read_offsets(use.module, other) for other in imports) or is_exported(use.module, binding)
