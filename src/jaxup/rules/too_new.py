"""A name that the oldest releases in the target don't have yet.

```python
jax.tree.map_with_path(f, tree)  # AttributeError before JAX 0.4.38
```

Raise the floor of the requirement to the release that the finding names: `jaxup fix --raise-floor` does that.

Unless you set the target yourself, all that is too new for a project's floor is one finding. It stands at the
use that needs the highest release, and covers new arguments, members and options too. A package's tests,
docs and examples may be newer than its floor. `--target` lists every use, in every file.
"""

from __future__ import annotations

from collections.abc import Sequence

from jaxup.catalog import release_sets, verdicts
from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import Name, Step, missing_in
from jaxup.catalog.reach import Reach
from jaxup.fixes.plan import needs_floor
from jaxup.rules.name_rule import diagnostic, is_provided_for, name_rule
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.uses import Use


def _concern(name: Name, written: Sequence[Step]) -> Releases:
    return missing_in(written) & release_sets.before(name.exists) if name.exists else 0


def _judge(use: Use, releases: Releases, target: Reach) -> Diagnostic | None:
    if is_provided_for(use):
        return None
    library = use.name.library
    first = release_sets.version(library, release_sets.oldest(use.name.exists))
    remedy = needs_floor(library, first)
    return diagnostic("too-new", use, verdicts.too_new(use.name), releases, remedy)


RULE = name_rule("too-new", __doc__, _concern, _judge)
