"""A submodule that is used without its import.

```python
import jax
jax.extend.core.Primitive("p")  # AttributeError, unless some other module has imported jax.extend
```

It works only if something else happens to load the submodule first. The fix adds the import.

Another package that the file imports may well load it. Such a file is reported only if the project predates
the release that stopped loading the submodule, or with `--extend-select not-imported`.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence

from jaxup.catalog import Library, release_sets
from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import Name, Step, union
from jaxup.catalog.reach import Reach
from jaxup.fixes.names import replace
from jaxup.fixes.plan import Declined
from jaxup.rules.age import predates_release
from jaxup.rules.name_rule import name_rule
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.model import SemanticModel
from jaxup.semantic.submodules import unloaded_submodule
from jaxup.semantic.uses import Use

_NEVER_LOAD_A_LIBRARY = frozenset({"numpy", "scipy", "matplotlib", "pytest", "absl"})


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
    is_minor = _may_load_anything(module, library) and not _was_loaded_before(use, lazy, target)
    return Diagnostic(
        "not-imported",
        "warning",
        use.span,
        library,
        submodule,
        message,
        failing,
        use.when,
        remedy,
        is_minor=is_minor,
    )


def _may_load_anything(module: SemanticModel, library: Library) -> bool:
    """Whether the file imports something of which the catalog doesn't know what it loads."""
    packages = {binding.item.package for binding in module.symbols.imports}
    return bool(packages - sys.stdlib_module_names - _NEVER_LOAD_A_LIBRARY - {library.name})


def _was_loaded_before(use: Use, lazy: Releases, target: Reach) -> bool:
    """Whether the code may have been written for a release that needed no import, as the newest does."""
    library = use.name.library
    first = release_sets.oldest(lazy)
    if not lazy & library.newest or not first >> 1 & use.name.exists:
        return False
    return predates_release(use.module, library, release_sets.version(library, first), target) is not False


RULE = name_rule("not-imported", __doc__, _concern, _judge)
