"""A method, an attribute or a method's argument that a release in the target lacks.

```python
x = jnp.ones(3)
x.device_buffer  # AttributeError from JAX 0.4.27
x.addressable_data(0)
```

This covers arrays, `x.at[...]`, devices, meshes and shardings, the stages of `jit`, `jax.config`, and Flax's
modules, variables and optimizers. The class of an object is read from annotations, aliases of them included,
from `isinstance` tests, and from what is assigned to the variable or to `self.name`.

Where that makes the class certain, the finding is an error, and a member that only warns is reported as
`deprecated`. Where the class is unknown, the finding is a warning and its fix is unsafe; that happens only in
files that use JAX, and only for members that no other library is known to have, such as `.device_buffer`.
Objects from NumPy, PyTorch and your own classes are left alone, and so is code behind `hasattr`, a version
test or `except AttributeError`.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from jaxup.catalog.reach import Reach
from jaxup.rules.rule import Diagnostic, Rule

if TYPE_CHECKING:
    from jaxup.semantic.member_screen import MemberScreen
    from jaxup.semantic.module import SemanticModel


@cache
def _screen(target: Reach) -> MemberScreen:
    from jaxup.semantic.member_screen import MemberScreen

    return MemberScreen(target)


def _scan(module: SemanticModel, target: Reach) -> Iterator[Diagnostic]:
    for offset in _screen(target).sites(module):
        from jaxup.rules.member_faults import problem_at

        if problem := problem_at(module, offset, target):
            yield problem


RULE = Rule("attribute", __doc__, scan=_scan)
