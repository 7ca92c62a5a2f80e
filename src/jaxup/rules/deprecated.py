"""A name that works, but warns on a release in the target.

```python
from jax.experimental.shard_map import shard_map  # DeprecationWarning
from jax import shard_map
```

JAX removes most deprecated names within a few releases. Some, such as `jax.host_id`, warn only when called.
A deprecation that was taken back will never break, nor will a fallback that the newest release doesn't reach.
Those are reported only with `--extend-select deprecated`.
"""

from __future__ import annotations

from collections.abc import Sequence

from jaxup.catalog import release_sets, verdicts
from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import Name, Step, union
from jaxup.catalog.reach import Reach, releases_in
from jaxup.fixes.remedies import remedy_for
from jaxup.rules.name_rule import diagnostic, name_rule
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.uses import Use


def _concern(name: Name, written: Sequence[Step]) -> Releases:
    return union(step.warns for step in written) & ~name.missing


def _judge(use: Use, releases: Releases, target: Reach) -> Diagnostic:
    message = verdicts.deprecated(use.name, release_sets.overlapping(use.name.warns, releases))
    found = diagnostic("deprecated", use, message, 0, remedy_for(use, target))
    library = use.name.library
    meets_newest = releases_in(use.reach, library) & library.newest
    return found._replace(is_minor=not (meets_newest and use.name.has_ended))


RULE = name_rule("deprecated", __doc__, _concern, _judge)
