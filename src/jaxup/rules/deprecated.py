"""A name that works, but warns on a release in the target.

```python
from jax.experimental.shard_map import shard_map  # DeprecationWarning
from jax import shard_map
```

JAX removes most deprecated names within a few releases. Some, such as `jax.host_id`, warn only when called.
"""

from __future__ import annotations

from collections.abc import Sequence

from jaxup.catalog import release_sets, verdicts
from jaxup.catalog.changes import legacy_move
from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import Name, Step, union
from jaxup.catalog.reach import Reach
from jaxup.fixes.remedies import remedy_for
from jaxup.rules.name_rule import diagnostic, name_rule
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.guards import is_fallback
from jaxup.semantic.uses import Use


def _warns_when_run(name: Name) -> Releases:
    """The catalog measures only what reading a name does."""
    move = legacy_move(name.symbol)
    return name.library.since(move.warns) if move and move.warns else 0


def _concern(name: Name, written: Sequence[Step]) -> Releases:
    return (union(step.warns for step in written) | _warns_when_run(name)) & ~name.missing


def _judge(use: Use, releases: Releases, target: Reach) -> Diagnostic | None:
    when_run = _warns_when_run(use.name)
    if when_run and (use.form == "string" or is_fallback(use)):
        return None
    message = verdicts.deprecated(use.name, release_sets.overlapping(use.name.warns | when_run, releases))
    return diagnostic("deprecated", use, message, 0, remedy_for(use, target))


RULE = name_rule("deprecated", __doc__, _concern, _judge)
