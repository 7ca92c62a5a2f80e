"""An old spelling that still works, where every release in the target has the new one.

```python
jax.tree_util.tree_map(f, tree)
jax.tree.map(f, tree)
```

This is a matter of style, so the rule is off by default. `jaxup fix --extend-select legacy` moves a project
to `jax.tree`. Nothing is reported while the target holds a release without the new spelling.
"""

from __future__ import annotations

from collections.abc import Sequence

from jaxup.catalog.changes import LEGACY_TABLES, changes_for
from jaxup.catalog.changes.kinds import Move
from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import Name, Step
from jaxup.catalog.reach import Reach
from jaxup.fixes.importer import unavailable
from jaxup.fixes.remedies import remedy_for
from jaxup.rules.name_rule import diagnostic, name_rule
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.guards import is_fallback
from jaxup.semantic.uses import Use


def _modern(name: Name) -> str | None:
    moves = (change for change in changes_for(name.symbol, LEGACY_TABLES) if isinstance(change, Move))
    return next((move.new[0] for move in moves if move.legacy), None)


def _concern(name: Name, written: Sequence[Step]) -> Releases:
    return name.exists if _modern(name) else 0


def _judge(use: Use, releases: Releases, target: Reach) -> Diagnostic | None:
    # Patching the new name would patch another function, and a fallback is there for old releases.
    if use.form == "string" or unavailable(_modern(use.name) or "", use.reach & target):
        return None
    if is_fallback(use):
        return None
    return diagnostic("legacy", use, f"`{use.name.symbol}` is the old spelling", 0, remedy_for(use, target))


RULE = name_rule("legacy", __doc__, _concern, _judge)
