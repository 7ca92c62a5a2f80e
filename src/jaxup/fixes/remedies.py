"""What to tell the user about a name: the best fix, or else the best advice."""

from __future__ import annotations

from jaxup.catalog.changes.kinds import PRIVATE_WILL_DO, Template
from jaxup.catalog.lookup import is_private
from jaxup.catalog.reach import Reach
from jaxup.fixes.imported_names import for_import
from jaxup.fixes.names import advice_on, for_expression, rewrites_of
from jaxup.fixes.plan import Plan, Remedy, last_resort
from jaxup.semantic.import_users import dependents
from jaxup.semantic.uses import Use


def remedy_for(use: Use, target: Reach) -> Remedy:
    """The best fix, or else the best advice."""
    remedy = for_import(use, target) if use.form == "import" else for_expression(use, target)
    if isinstance(remedy, Plan):
        is_last_resort = PRIVATE_WILL_DO in remedy.assumes
        return remedy._replace(better=_public_advice(use, target)) if is_last_resort else remedy
    if remedy.successor:
        is_last_resort = is_private(remedy.successor) and not is_private(use.name.symbol)
        better = _public_advice(use, target) if is_last_resort else ""
        return remedy._replace(advice=last_resort(better, remedy.advice))
    advice = None if remedy.is_written else advice_on(use, target)
    return remedy._replace(advice="; ".join(dict.fromkeys(filter(None, (remedy.advice, advice)))))


def _public_advice(use: Use, target: Reach) -> str:
    """For an import, that for the members which the file takes from it comes first."""
    users = dependents(use.module, use.binding) if use.form == "import" and use.binding else []
    for each in (*users, use):
        if advice := advice_on(each, target):
            return advice
        for change in rewrites_of(each, target):
            if isinstance(change, Template):
                return change.order
    return "it has no public successor that fits here"
