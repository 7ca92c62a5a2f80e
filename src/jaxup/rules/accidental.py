"""A name that is reached through an import that the library made for its own use.

```python
jax.jax.tree.leaves(x)  # worked by accident; AttributeError from JAX 0.10.1
jax.tree.leaves(x)
```

Such names come and go without notice. The finding is an error where the name is gone, and else a warning.
One that still works in the newest release is reported only with `--extend-select accidental`.
"""

from __future__ import annotations

from collections.abc import Sequence

from jaxup.catalog import release_sets
from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import Name, Step, is_private
from jaxup.catalog.reach import Reach
from jaxup.fixes.remedies import remedy_for
from jaxup.rules.name_rule import diagnostic, is_provided_for, name_rule, will_break
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.uses import Use


def _leak(written: Sequence[Step]) -> Step | None:
    """The first step that was never anything but a leak. In a private module, `private` speaks instead."""
    return next((s for s in written if s.leaked and s.leaked == s.found and not is_private(s.dotted)), None)


def _concern(name: Name, written: Sequence[Step]) -> Releases:
    return name.library.all if _leak(written) and (name.exists or not name.steps[-1].missing) else 0


def _judge(use: Use, releases: Releases, target: Reach) -> Diagnostic | None:
    leak, library = _leak(use.written), use.name.library
    failing = use.missing & releases
    if leak is None or (failing and is_provided_for(use)):
        return None
    message = f"`{leak.dotted}` is an internal import, not public API"
    if absent := release_sets.overlapping(leak.missing, failing | library.newest):
        message += f", and fails {release_sets.describe(library, absent)}"
    found = diagnostic("accidental", use, message, failing, remedy_for(use, target))
    return found._replace(is_minor=not (failing or will_break(use)))


RULE = name_rule("accidental", __doc__, _concern, _judge)
