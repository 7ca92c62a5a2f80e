"""A submodule that is used without its import.

```python
import jax
jax.extend.core.Primitive("p")  # AttributeError, unless some other module has imported jax.extend
```

It works only if something else happens to load the submodule first. The fix adds the import.
"""

from __future__ import annotations

from collections.abc import Sequence

from jaxup.catalog import release_sets
from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import Name, Step, union
from jaxup.catalog.reach import Reach
from jaxup.fixes.names import replace
from jaxup.fixes.plan import Declined
from jaxup.rules.name_rule import name_rule
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.submodules import unloaded_submodule
from jaxup.semantic.uses import Use


def _concern(name: Name, written: Sequence[Step]) -> Releases:
    return union(releases for step in written for releases in step.unloaded.values()) & ~name.missing


def _judge(use: Use, releases: Releases, target: Reach) -> Diagnostic | None:
    module, library = use.module, use.name.library
    # A page's fences leave imports out, and what never runs needs none.
    if use.form != "expression" or use.when == "never" or not use.root_is_bound:
        return None
    unloaded = unloaded_submodule(module, use.written, releases, None)
    if unloaded is None or use.is_caught:
        return None
    submodule, failing = unloaded
    remedy = replace(use, use.name.symbol, target)
    advice = f"add `import {submodule}`"
    remedy = Declined(advice) if isinstance(remedy, Declined) else remedy._replace(description=advice)
    lazy = release_sets.overlapping(_concern(use.name, use.written), failing)
    since = "" if lazy == use.name.exists else f" {release_sets.describe(library, lazy)}"
    message = f"`{submodule}` isn't imported, so{since} this works only if something else has loaded it"
    return Diagnostic(
        "not-imported", "warning", use.span, library, submodule, message, failing, use.when, remedy
    )


RULE = name_rule("not-imported", __doc__, _concern, _judge)
