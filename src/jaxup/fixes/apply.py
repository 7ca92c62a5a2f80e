"""One round of fixes: the plans that fit together, as a single list of edits."""

from __future__ import annotations

import re
from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence

from jaxup.fixes.import_editor import edit_imports
from jaxup.fixes.mentions import mention_edits
from jaxup.fixes.plan import Plan
from jaxup.semantic.bindings import Binding
from jaxup.semantic.module import SemanticModel
from jaxup.semantic.readers import is_exported, readers
from jaxup.source.document import Edit
from jaxup.source.lexical import occurrences

_VARIABLE = re.compile(r"(?<![\w.])[^\W\d]\w*")


def combine(
    module: SemanticModel, plans: Sequence[Plan], *, update_mentions: bool
) -> tuple[list[Edit], list[int]]:
    """Sorted edits, and the indices of the plans that they carry out. The others wait for the next round."""
    edits: list[Edit] = []
    taken = []
    claimed: set[tuple[int, int]] = set()
    for index, plan in enumerate(plans):
        fresh = [edit for edit in plan.edits if not _has(edits, edit)]
        removals = {binding.span for binding in plan.removals}
        if not any(_collides(edits, edit) for edit in fresh) and not removals & claimed:
            for edit in fresh:
                insort(edits, edit)
            claimed |= removals
            taken.append(index)
    chosen = [plans[index] for index in taken]
    additions = [addition for plan in chosen for addition in plan.additions]
    removals_and_orphans = [binding for plan in chosen for binding in plan.removals]
    removals_and_orphans += [binding for binding in _orphans(module, edits) if binding.span not in claimed]
    for edit in edit_imports(module, additions, removals_and_orphans):
        if _collides(edits, edit):
            # A plan that rewrites a whole block moved an import that another plan needs.
            return (
                combine(module, plans[:1], update_mentions=update_mentions) if len(chosen) > 1 else ([], [])
            )
        edits.insert(bisect_left(edits, (edit.start, edit.end + 1)), edit)
    for edit in (
        mention_edits(module, dict(pair for plan in chosen for pair in plan.renames))
        if update_mentions
        else ()
    ):
        if not _collides(edits, edit):
            insort(edits, edit)
    return edits, taken


def _has(edits: list[Edit], edit: Edit) -> bool:
    index = bisect_left(edits, edit)
    return edits[index : index + 1] == [edit]


def _collides(edits: list[Edit], edit: Edit) -> bool:
    index = bisect_left(edits, edit)
    return any(
        other.start < edit.end and edit.start < other.end for other in edits[max(index - 1, 0) : index + 2]
    )


def _orphans(module: SemanticModel, edits: list[Edit]) -> Iterator[Binding]:
    """The imports whose last reads the edits take away."""
    replaced = {
        word for edit in edits for word in _VARIABLE.findall(module.code[edit.start : edit.end].decode())
    }
    written: dict[str, list[int]] = {}
    for edit in edits:
        for word in _VARIABLE.findall(edit.text):
            written.setdefault(word, []).append(edit.start)
    for name in sorted(replaced):
        for binding in module.scopes.imports_of(name):
            start, end = module.scopes.extent(binding.scope)
            if any(start <= offset <= end for offset in written.get(name, ())) or _is_edited(
                edits, binding.span[0]
            ):
                continue
            if _loses_all_readers(module, binding, edits) and not is_exported(module, binding):
                yield binding


def _loses_all_readers(module: SemanticModel, binding: Binding, edits: list[Edit]) -> bool:
    item = binding.imported
    if item is None or not any(
        _is_edited(edits, at) for at in occurrences(module.code, binding.name.encode())
    ):
        return False
    # `import a.b` loads `a.b` for whichever import of `a` is in force.
    sharing = [
        other for other in module.scopes.imports_of(binding.name) if other.scope.key == binding.scope.key
    ]
    was_read = False
    for other in sharing if item.member is None and item.alias is None else [binding]:
        for offset, _ in readers(module, other):
            if not _is_edited(edits, offset):
                return False
            was_read = True
    return was_read


def _is_edited(edits: list[Edit], offset: int) -> bool:
    index = bisect_left(edits, (offset + 1,))
    return any(edit.start <= offset < edit.end for edit in edits[max(index - 2, 0) : index])
