"""The import editor: adds, merges and removes items of import statements."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import dropwhile

from tree_sitter import Node

from jaxup.fixes import statements
from jaxup.fixes.plan import Addition
from jaxup.semantic.bindings import Binding, block_of
from jaxup.semantic.model import SemanticModel
from jaxup.semantic.references import is_library
from jaxup.source.document import Edit
from jaxup.source.lexical import line_end, line_start
from jaxup.source.syntax import field

_COMMA_AFTER = re.compile(rb"(?:\s|\\)*,[ \t]*")
_COMMA_BEFORE = re.compile(rb",(?:\s|\\)*\Z")


def edit_imports(
    module: SemanticModel, additions: Iterable[Addition], removals: Sequence[Binding]
) -> list[Edit]:
    editor = _Editor(module, removals)
    for addition in sorted(additions, key=lambda each: (each.anchor.span, each.module, each.item)):
        editor.add(addition)
    return editor.edits()


def _statement(additions: Sequence[Addition]) -> str:
    items = ", ".join(addition.item for addition in additions)
    return f"from {additions[0].module} import {items}" if additions[0].member else f"import {items}"


def _statement_node(binding: Binding) -> Node:
    node = binding.node
    while node.parent is not None and node.parent.type not in ("block", "module"):
        node = node.parent
    return node


class _Editor:
    def __init__(self, module: SemanticModel, removals: Sequence[Binding]) -> None:
        self._module = module
        self._code = module.code
        self._removed = {binding.span for binding in removals}
        self._shrinking = {binding.node.start_byte: binding.node for binding in removals}
        self._replacing: dict[int, list[Addition]] = defaultdict(list)
        self._vacant_lines: dict[int, list[str]] = defaultdict(list)
        self._added: set[tuple[str, str, int]] = set()
        self._added_to_standard_library: set[tuple[str, str]] = set()
        self._edits: list[Edit] = []

    def _items(self, statement: Node) -> Sequence[Binding]:
        return self._module.symbols.import_statements.get(statement, ())

    def _survivors(self, statement: Node) -> list[Binding]:
        return [binding for binding in self._items(statement) if binding.span not in self._removed]

    def add(self, addition: Addition) -> None:
        anchor = _statement_node(addition.anchor)
        block = block_of(anchor)
        key = (
            addition.module,
            addition.item,
            block.start_byte if block.type == "block" else self._part(anchor),
        )
        is_contested = self._is_contested(addition)
        key = (*key[:2], anchor.start_byte) if is_contested else key
        if key in self._added:
            return
        self._added.add(key)
        neighbours = [anchor] if is_contested else self._neighbours(anchor)
        for neighbour in neighbours:
            items = [binding.imported for binding in self._survivors(neighbour) if binding.imported]
            if any((i.module, i.member, i.alias) == addition[:3] for i in items):
                return
        if self._merge(addition, anchor, neighbours):
            return
        is_standard = addition.module.partition(".")[0] in sys.stdlib_module_names
        if (
            is_standard
            and not is_contested
            and addition.anchor.scope.is_module
            and self._add_with_standard_library(addition, anchor)
        ):
            return
        vacated = anchor.start_byte in self._shrinking and not self._survivors(anchor)
        keeps_name = (addition.alias or addition.member) is not None
        if vacated and (keeps_name or len(neighbours) == 1):
            self._replacing[anchor.start_byte].append(addition)
        else:
            self._insert(addition, (neighbours if is_standard else self._after_setup(neighbours)) or [anchor])

    def _is_contested(self, addition: Addition) -> bool:
        """Whether the order of the imports decides what the name stands for."""
        symbols, name = self._module.symbols, addition.alias or addition.member
        return name is not None and (len(symbols.imports_of(name)) > 1 or bool(symbols.imports_of("*")))

    def _after_setup(self, run: list[Node]) -> list[Node]:
        """Without the imports above the first of a library, which may set up its environment."""
        return list(
            dropwhile(lambda node: not any(is_library(b.item.module) for b in self._items(node)), run)
        )

    def _part(self, statement: Node) -> int:
        """Top-level additions are shared, unless the place of the first might be too late for the others."""
        return (
            -1 - self._neighbours(statement)[0].start_byte
            if self._items(statement)
            else -1 - statement.start_byte
        )

    def _neighbours(self, anchor: Node) -> list[Node]:
        """The import statements on the lines next to the anchor's, in its block, itself included."""
        return self._runs.get(anchor, [])

    @cached_property
    def _runs(self) -> dict[Node, list[Node]]:
        runs: dict[Node, list[Node]] = {}
        run: list[Node] = []
        for statement in self._module.symbols.import_statements:
            if not (run and self._continues(run[-1], statement)):
                run = []
            run.append(statement)
            runs[statement] = run
        return runs

    def _continues(self, above: Node, below: Node) -> bool:
        code, part_at = self._code, self._module.part_at
        return (
            line_end(code, above.end_byte) == line_start(code, below.start_byte)
            and above.parent == below.parent
            and part_at(above.start_byte) == part_at(below.start_byte)
            and all(
                statements.indentation(code, each) is not None and self._is_alone(each)
                for each in (above, below)
            )
        )

    def _is_alone(self, statement: Node) -> bool:
        return self._code[statement.end_byte : line_end(self._code, statement.end_byte)].strip()[:1] in (
            b"",
            b"#",
        )

    def _merge(self, addition: Addition, anchor: Node, neighbours: list[Node]) -> bool:
        """Into a neighbouring `from` list of the same module."""
        for neighbour in sorted(neighbours, key=lambda node: node.start_byte != anchor.start_byte):
            survivors = self._survivors(neighbour)
            item = survivors[0].imported if survivors else None
            if addition.member and item and item.module == addition.module and item.member not in (None, "*"):
                if neighbour.start_byte == anchor.start_byte and addition.anchor.span in self._removed:
                    self._removed = self._removed - {addition.anchor.span}
                    self._edits.append(Edit(*addition.anchor.span, addition.item))
                    return True
                later = next(
                    (b for b in survivors if b.imported and (b.imported.member or "") > addition.member), None
                )
                start, end = (later or survivors[-1]).span
                before = self._code[line_start(self._code, start) : start]
                gap = (
                    ", " if before.strip() or b"(" not in (neighbour.text or b"") else f",\n{before.decode()}"
                )
                self._edits.append(
                    Edit(start, start, addition.item + gap) if later else Edit(end, end, gap + addition.item)
                )
                return True
        return False

    def _add_with_standard_library(self, addition: Addition, anchor: Node) -> bool:
        if self._module.is_doctest:
            return False
        for binding in self._module.symbols.imports:
            node, top = binding.node, binding.item.package
            if node.start_byte >= anchor.start_byte:
                break
            if top in sys.stdlib_module_names and top != "__future__" and block_of(node).type == "module":
                if (addition.module, addition.item) not in self._added_to_standard_library:
                    self._added_to_standard_library.add((addition.module, addition.item))
                    self._insert(addition, self._neighbours(node))
                return True
        return False

    def _insert(self, addition: Addition, run: list[Node]) -> None:
        """In sorted position, whether the file puts `import` lines before `from` lines or mixes them."""
        firsts = [(items[0].imported if (items := self._items(node)) else None) for node in run]
        kinds = [item is not None and item.member is not None for item in firsts]
        grouped = kinds == sorted(kinds) and len(set(kinds)) > 1

        def order(module: str, is_from: bool) -> tuple[bool, str, bool]:
            return grouped and is_from, module.lower(), is_from

        position = order(addition.module, addition.member is not None)
        text = _statement([addition])
        for node, item in zip(run, firsts, strict=True):
            if (
                item is None
                or item.module.startswith(".")
                or order(item.module, item.member is not None) > position
            ):
                self._insert_at(node, text, before=True)
                return
        self._insert_at(run[-1], text, before=False)

    def _insert_at(self, node: Node, text: str, *, before: bool) -> None:
        if node.start_byte in self._shrinking and not self._survivors(node):
            self._vacant_lines[node.start_byte].append(text)
        else:
            self._edits.append(
                (statements.insert_before if before else statements.insert_after)(self._code, node, text)
            )

    def edits(self) -> list[Edit]:
        deleted = []
        for start, node in self._shrinking.items():
            if self._survivors(node):
                self._edits += self._without_items(node)
            elif start in self._replacing or start in self._vacant_lines:
                self._edits += self._replaced(node, self._replacing[start], self._vacant_lines[start])
            else:
                deleted.append(node)
        return self._edits + statements.delete(self._code, deleted)

    def _replaced(self, node: Node, additions: list[Addition], lines: list[str]) -> list[Edit]:
        groups: dict[tuple[str, str], list[Addition]] = defaultdict(list)
        for addition in additions:
            groups[addition.module, "" if addition.member else addition.item].append(addition)
        items = self._items(node)
        one_for_one = [addition.anchor.span for addition in additions] == [binding.span for binding in items]
        if (
            len(groups) == 1
            and one_for_one
            and not lines
            and additions[0].member
            and node.type == "import_from_statement"
        ):
            # Keeps the layout and the comments of a long list.
            return [
                Edit(*field(node, "module_name").byte_range, additions[0].module),
                *(Edit(*addition.anchor.span, addition.item) for addition in additions),
            ]
        text = statements.separator(self._code, node).join([*lines, *map(_statement, groups.values())])
        return [*statements.hoist_comments(self._code, node), Edit(*node.byte_range, text)]

    def _without_items(self, statement: Node) -> list[Edit]:
        code, last_kept = self._code, self._survivors(statement)[-1].span[1]
        edits = []
        for binding in self._items(statement):
            if binding.span not in self._removed:
                continue
            start, end = binding.span
            comma = _COMMA_AFTER.match(code, end)
            first, last = line_start(code, start), line_end(code, comma.end() if comma else end)
            rest = code[comma.end() if comma else end : last].strip()
            if not code[first:start].strip() and rest[:1] in (b"", b"#") and b"(" in (statement.text or b""):
                edits.append(
                    Edit(start, comma.end() if comma else end, "") if rest else Edit(first, last, "")
                )
            elif start > last_kept and (before := _COMMA_BEFORE.search(code, statement.start_byte, start)):
                edits.append(Edit(before.start(), end, ""))
            else:
                edits.append(Edit(start, comma.end() if comma else end, ""))
        return edits
