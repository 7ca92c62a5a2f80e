"""A private name, which any release may move without warning.

```python
from jax._src.core import ShapedArray
from jax.core import ShapedArray
```

Private means that a part starts with an underscore. The fix moves to a public name that is the very same
object, where there is one. A private name that is gone in the target is reported as `removed`.

By default it is reported only if a later release is known to drop the name. `--extend-select private` reports
and fixes every use.
"""

from __future__ import annotations

from collections.abc import Sequence

from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import Name, Step, is_private
from jaxup.catalog.reach import Reach
from jaxup.catalog.verdicts import end_of
from jaxup.fixes.plan import MEANING_CHANGED, Declined, Plan
from jaxup.fixes.remedies import remedy_for
from jaxup.rules.name_rule import diagnostic, name_rule, will_break
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.uses import Use


def _concern(name: Name, written: Sequence[Step]) -> Releases:
    return name.library.all if any(is_private(step.dotted.rpartition(".")[2]) for step in written) else 0


def _judge(use: Use, releases: Releases, target: Reach) -> Diagnostic | None:
    if not releases & ~use.missing and use.is_caught:
        return None
    remedy = remedy_for(use, target)
    # A name that works is no reason to give up releases.
    remedy = remedy._replace(floor=None) if isinstance(remedy, Declined) else remedy
    found = diagnostic("private", use, f"`{use.name.symbol}` is private{end_of(use.name)}", 0, remedy)
    may_be_broken = isinstance(remedy, Plan) and MEANING_CHANGED in remedy.assumes
    return found._replace(is_minor=not (will_break(use) or may_be_broken))


RULE = name_rule("private", __doc__, _concern, _judge)
