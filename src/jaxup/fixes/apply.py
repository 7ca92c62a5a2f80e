"""One round of fixes: the plans that fit together, as a single list of edits."""

from __future__ import annotations

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator, Sequence

from jaxup.fixes.import_editor import edit_imports
from jaxup.fixes.mentions import mention_edits
from jaxup.fixes.plan import Plan
from jaxup.semantic.bindings import Binding
from jaxup.semantic.dataflow import read_offsets
from jaxup.semantic.import_users import is_exported
from jaxup.semantic.model import SemanticModel
from jaxup.semantic.references import Reference
from jaxup.source.document import Edit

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
        by_scope = defaultdict(list)
        for binding in module.symbols.imports_of(name):
            by_scope[module.symbols.owner(name, binding.scope)].append(binding)
        for scope, imports in by_scope.items():
            start, end = scope.node.byte_range
            if any(start <= offset <= end for offset in written.get(name, ())):
                continue
            # `import a.b` loads `a.b` for whichever import of `a` is in force.
            all_lose_theirs = _lose_all_reads(module, imports, edits)
            # One of the project's own modules may be imported for what it does, too.
            for binding in (each for each in imports if not module.locate(Reference(each.item.module))):
                binds_package = binding.item.member is None and binding.item.alias is None
                is_orphan = all_lose_theirs if binds_package else _lose_all_reads(module, [binding], edits)
                if is_orphan and not _is_edited(edits, binding.span[0]) and not is_exported(module, binding):
                    yield binding


def _lose_all_reads(module: SemanticModel, imports: list[Binding], edits: list[Edit]) -> bool:
    offsets = [offset for binding in imports for offset, _ in read_offsets(module, binding)]
    return bool(offsets) and all(_is_edited(edits, offset) for offset in offsets)


def _is_edited(edits: list[Edit], offset: int) -> bool:
    index = bisect_left(edits, (offset + 1,))
    return any(edit.start <= offset < edit.end for edit in edits[max(index - 2, 0) : index])
