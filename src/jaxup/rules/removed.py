"""A name that a release in the target no longer has.

```python
params = jax.tree_map(f, params)  # AttributeError from JAX 0.6.0
params = jax.tree.map(f, params)
```

The fix writes a successor that holds on every release that reaches the line. In code that never runs, such
as a string annotation, the finding is a warning. Code behind a version test, `hasattr` or
`except ImportError` is judged only on the releases that reach it. But a `try` that only allows for the
library not being installed hides nothing: there a removed name silently turns the library's support off.
"""

from __future__ import annotations

from collections.abc import Sequence

from jaxup.catalog import release_sets, verdicts
from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import Name, Step, missing_in
from jaxup.catalog.reach import Reach
from jaxup.fixes.remedies import remedy_for
from jaxup.rules.name_rule import diagnostic, is_provided_for, name_rule
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.uses import Use


def _concern(name: Name, written: Sequence[Step]) -> Releases:
    return missing_in(written) & release_sets.starting_at(name.exists)


def _judge(use: Use, releases: Releases, target: Reach) -> Diagnostic | None:
    if is_provided_for(use):
        return None
    failing = use.missing & use.reached_on(target)
    message = verdicts.removed(use.name, failing, is_import=use.form == "import")
    found = diagnostic("removed", use, message, failing, remedy_for(use, target))
    if use.is_taken_for_absent_library and use.when != "never":
        # The module still imports; what fails is whatever needs the library.
        hidden = f", and the `try` around it then goes on as if {use.name.library.name} weren't installed"
        return found._replace(message=message + hidden, when="call")
    return found


RULE = name_rule("removed", __doc__, _concern, _judge)
