"""A config option that a release in the target doesn't know, or a value that it rejects.

```python
jax.config.update("jax_spmd_mode", "allow_all")  # AttributeError from JAX 0.6.1
```

The rule reads `update`, `read`, `values[...]`, `FLAGS` and the attributes of the config object. The name may
come from a constant, or from a loop over a dict or list that is written out. An option that the project
defines, or whose presence the code tests first, is left alone.

A `JAX_*` variable that is set through `os.environ` raises nothing once its option is gone. It gets a warning,
since the setting is lost, or a note if it asks for what JAX now always does.

The fix follows a renamed option. It deletes an update only if every release in the target acts that way
without it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from jaxup import catalog
from jaxup.catalog import release_sets
from jaxup.catalog.lookup import Name
from jaxup.catalog.reach import Reach, releases_in
from jaxup.rules.rule import Diagnostic, Rule, TextTest, always

if TYPE_CHECKING:
    from jaxup.semantic.module import SemanticModel
    from jaxup.semantic.uses import Use

_PLAIN_UPDATE = rb"""\(\s*["'](\w+)["']\s*,\s*([^()#\n,]*?)[\s,]*\)"""
_VARIABLE = rb"""JAX_[A-Z0-9_]+(?=["'=])"""


def _members(name: Name) -> tuple[str, ...] | None:
    """What a name reads from a config object; None if it doesn't lead through one."""
    if ".config" not in name.symbol:
        return None
    package, *parts = [*name.symbol.replace("._src.", ".", 1).split("."), *name.rest]
    if package != name.library.name or parts[0] != "config":
        return None
    members = tuple(parts[2:] if parts[1:2] == ["config"] else parts[1:])
    # The private module holds much besides.
    is_module_member = "._src." in name.symbol and len(members) == len(parts) - 1
    return None if is_module_member and members != ("update",) else members


def _watch(name: Name, first_written: int, target: Reach) -> TextTest | None:
    members, library = _members(name), name.library
    if members is None:
        return None
    if members != ("update",):
        return always
    from jaxup.catalog.option_values import lacking, rejecting, warning

    def may_be_at_fault(code: bytes, end: int) -> bool:
        plain = re.compile(_PLAIN_UPDATE).match(code, end)
        if plain is None:
            return True
        option, value = plain[1].decode(), plain[2].decode()
        doubtful = (
            lacking(library, option) | rejecting(library, option, value) | warning(library, option, value)
        )
        return bool(doubtful & releases_in(target, library))

    return may_be_at_fault


def _check(use: Use, target: Reach) -> Iterator[Diagnostic]:
    members = _members(use.name) if use.form == "expression" else None
    if members is not None and use.when != "never":
        from jaxup.rules.option_faults import problems_of_use

        yield from problems_of_use(use, members, target)


def _scan(module: SemanticModel, target: Reach) -> Iterator[Diagnostic]:
    if b"JAX_" not in module.code:
        return
    jax = catalog.library("jax")
    for variable in re.finditer(_VARIABLE, module.code):
        option = jax.option(variable[0].decode().lower())
        if option and releases_in(target, jax) & release_sets.lacking_later(jax, option.known):
            from jaxup.rules.option_faults import problems_of_variable

            yield from problems_of_variable(module, variable.start(), jax, target)


RULE = Rule("config-option", __doc__, _watch, _check, _scan)
