"""A compatibility branch that no release in the target takes.

```python
try:
    from jax.extend.core import Primitive
except ImportError:  # only before JAX 0.4.27
    from jax.core import Primitive
```

This is a note. It covers `if`, `elif` and conditional expressions that compare a version or call `hasattr`,
directly or through a flag in the same file, and a `try` that picks between two spellings of an import.

The fix keeps the branch that runs, and all comments. It is unsafe, since the code then stops working on the
releases below the target. A branch stays if it only turns an old release away, if a release above the target
could take it, or if its test can't be worked out.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from jaxup import catalog
from jaxup.catalog import release_sets
from jaxup.catalog.reach import Reach
from jaxup.rules.rule import Diagnostic, Rule
from jaxup.semantic.execution import when
from jaxup.source.lexical import line_end, line_start, occurrences
from jaxup.source.syntax import ancestors, field, text

if TYPE_CHECKING:
    from tree_sitter import Node

    from jaxup.semantic.module import SemanticModel

_CHOICES = frozenset({"if_statement", "elif_clause", "conditional_expression"})
_OWNER = rb"(\w+)[\w.]*\Z"
_ASKED = rb"hasattr\(\s*(\w+)"
_TRIED = rb"try:\s*(?:#.*\n\s*)*(?:from |import |\w+ = )(\w+)"


def _scan(module: SemanticModel, target: Reach) -> Iterator[Diagnostic]:
    if not module.imported.libraries or module.is_stub:
        return
    seen = set()
    for node in _candidates(module):
        if node.byte_range not in seen:
            seen.add(node.byte_range)
            yield from _problems(module, node, target)


def _candidates(module: SemanticModel) -> Iterator[Node]:
    code, variables = module.code, module.imported.libraries
    at_test = [asked.start() for asked in re.finditer(_ASKED, code) if asked[1].decode() in variables]
    for version in re.finditer(rb"__version(?:_info)?__", code):
        owner = re.search(_OWNER, code[line_start(code, version.start(), 100) : version.start()])
        at_test += [version.start()] if owner and owner[1].decode() in variables else []
    seen = set(at_test)
    while at_test:
        offset = at_test.pop()
        nodes = (
            ancestors(module.outline.node_at(offset)) if module.outline.regions.at(offset) == "code" else []
        )
        holder = next((node for node in nodes if node.type in (*_CHOICES, "assignment", "block")), None)
        if holder is not None and holder.type in _CHOICES:
            yield holder
        elif (
            holder is not None and holder.type == "assignment" and field(holder, "left").type == "identifier"
        ):
            reads = set(occurrences(code, text(field(holder, "left")).encode())) - seen
            seen |= reads
            at_test += (read for read in reads if _may_be_tested(code, read))
    for tried in re.finditer(_TRIED, code):
        word = tried[1].decode()
        if (word in variables or catalog.owner(word)) and module.outline.regions.at(tried.start()) == "code":
            statement = module.outline.node_at(tried.start()).parent
            yield from [statement] if statement is not None and statement.type == "try_statement" else []


def _may_be_tested(code: bytes, offset: int) -> bool:
    line = code[line_start(code, offset) : line_end(code, offset)]
    return any(word in line for word in (b"if ", b"<", b">", b"and ", b"or ", b"not "))


def _problems(module: SemanticModel, node: Node, target: Reach) -> Iterator[Diagnostic]:
    from jaxup.semantic.branches import condition_of, settled

    branch = settled(module, node, target)
    if branch is None:
        return
    from jaxup.fixes.branches import without_dead_branch

    library = branch.library
    if node.type == "try_statement":
        span, fact = (
            node.children[0].byte_range,
            f"this `try` always {'succeeds' if branch.outcome else 'fails'}",
        )
    else:
        span, fact = condition_of(node).byte_range, f"this test is always {str(branch.outcome).lower()}"
    message = f"{fact} from {release_sets.label(library, branch.since)}"
    remedy = without_dead_branch(module.code, branch)
    yield Diagnostic(
        "dead-branch", "note", span, library, library.name, message, 0, when(module, node), remedy
    )


RULE = Rule("dead-branch", __doc__, scan=_scan)
