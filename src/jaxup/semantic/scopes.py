"""Which bindings of a name can reach a place, by Python's scoping rules."""

from __future__ import annotations

import itertools
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, lru_cache

from tree_sitter import Node

from jaxup.semantic.bindings import (
    COMPREHENSIONS,
    FUNCTIONS,
    IMPORT_STATEMENTS,
    MODULE,
    Binding,
    Scope,
    always_runs_before,
    binding_at,
    block_of,
    scopes_around,
)
from jaxup.semantic.imports import Statement
from jaxup.semantic.outline import Outline
from jaxup.source.lexical import line_start, occurrences
from jaxup.source.syntax import ancestors, contains, field

_LOOPS = frozenset({"for_statement", "while_statement"})
_DEFINED = re.compile(rb"\b(?:def|class|type)[ \t]+\Z")


@lru_cache(maxsize=1024)
def _bare(name: str) -> re.Pattern[bytes]:
    """Where a name stands other than as the start of a dotted name or a call."""
    word = name.encode()
    return re.compile(
        rb"%b(?<![\w.]%b)(?<!\nfrom %b)(?:(?<=def %b)|(?<=class %b)|(?![\w.(]))" % ((word,) * 5)
    )


class Scopes:
    """Finds bindings on demand, by searching the text for the name and parsing only around the hits."""

    def __init__(self, outline: Outline, statements: list[Statement]) -> None:
        self._outline = outline
        self._code = outline.code
        self._statements = statements
        self._bindings: dict[tuple[str, tuple[int, str]], list[Binding]] = {}
        self._only_imports: dict[str, list[Binding] | None] = {}
        self._imports: dict[str, list[Binding]] = {}

    @cached_property
    def _statements_by_name(self) -> dict[str, list[Statement]]:
        by_name: dict[str, list[Statement]] = {}
        for statement in self._statements:
            for name in {item.name for item in statement.imports}:
                by_name.setdefault(name, []).append(statement)
        return by_name

    def import_bindings(self, statement: Statement) -> list[Binding]:
        """One binding for each item; none if the text turns out to be no statement."""
        keyword = statement.keyword
        if self._outline.regions.at(keyword) != "code":
            return []
        node = self._outline.node_at(keyword).parent
        if node is None or node.type not in IMPORT_STATEMENTS:
            return []
        scope = scopes_around(ancestors(node))[0]
        return [
            Binding(item.name, "import", node, scope, None, None, item, (keyword + start, keyword + end))
            for item in statement.imports
            for start, end in [item.span]
        ]

    def bindings_of_import(self, node: Node) -> list[Binding]:
        index = bisect_left(self._statements, (node.start_byte,))
        statements = self._statements[index : index + 1]
        return [
            b
            for statement in statements
            if statement.keyword < node.end_byte
            for b in self.import_bindings(statement)
        ]

    def imports_of(self, name: str) -> list[Binding]:
        """The imports that bind a name, in any scope."""
        if name not in self._imports:
            self._imports[name] = [
                binding
                for statement in self._statements_by_name.get(name, ())
                for binding in self.import_bindings(statement)
                if binding.name == name
            ]
        return self._imports[name]

    def identifiers(self, name: str, scope: Scope) -> Iterator[Node]:
        """Every identifier with this text within the scope's extent."""
        return self._identifiers(name, occurrences(self._code, name.encode(), *self.extent(scope)))

    def _identifiers(self, name: str, offsets: Iterator[int]) -> Iterator[Node]:
        size = len(name.encode())
        for offset in offsets:
            if self._outline.regions.at(offset) == "code":
                node = self._outline.node_at(offset, offset + size)
                if node.type == "identifier" and node.end_byte - node.start_byte == size:
                    yield node

    def extent(self, scope: Scope) -> tuple[int, int]:
        if scope.node is None:
            return 0, len(self._code)
        start, end = scope.node.byte_range
        if scope.is_class and line_start(self._code, start) == start:
            # The class's node may hold only one of its methods.
            end = max(end, self._outline.top_level_span(start)[1])
        return start, end

    def _possible_targets(self, name: str, scope: Scope) -> Iterator[int]:
        """The occurrences that the text alone doesn't rule out as bindings in the scope."""
        code, word = self._code, name.encode()
        top_level_only = scope.node is None and not self._declarations(name)
        for offset in occurrences(code, word, *self.extent(scope)):
            following = code[offset + len(word) : offset + len(word) + 1]
            if following == b"." or code[offset - 1 : offset] == b".":
                continue
            is_defined = following in b"([: " and _DEFINED.search(code, max(offset - 12, 0), offset)
            is_local = top_level_only and self._outline.in_definition(offset)
            if is_defined or not (following in (b"(", b"[") or is_local):
                yield offset

    @cached_property
    def _declaration_lines(self) -> list[re.Match[bytes]]:
        if b"global " not in self._code and b"nonlocal " not in self._code:
            return []
        return [
            *re.finditer(rb"global [\w, \\\r\n]*", self._code),
            *re.finditer(rb"nonlocal [\w, \\\r\n]*", self._code),
        ]

    def _declarations(self, name: str) -> list[Node]:
        """The `global` and `nonlocal` statements that list the name."""
        word = name.encode()
        offsets = (
            at for line in self._declaration_lines for at in occurrences(self._code, word, *line.span())
        )
        parents = (node.parent for node in self._identifiers(name, offsets))
        return [node for node in parents if node and node.type in ("global_statement", "nonlocal_statement")]

    def _declared(self, name: str, scope: Scope) -> str | None:
        """`global` or `nonlocal`, if the scope declares the name so."""
        for node in self._declarations(name) if scope.node is not None and self._declaration_lines else ():
            if self._holds(scope, node):
                return node.type.removesuffix("_statement")
        return None

    def _only_import(self, name: str) -> list[Binding] | None:
        """The usual case, which needs no scopes: one top-level import, and the name never stands bare."""
        if name not in self._only_imports:
            imports = self.imports_of(name)
            is_alone = len(imports) == 1 and imports[0].scope.node is None
            is_alone = is_alone and not any(
                self._outline.regions.at(bare.start()) == "code"
                and not imports[0].span[0] <= bare.start() < imports[0].span[1]
                for bare in _bare(name).finditer(self._code)
            )
            self._only_imports[name] = imports if is_alone else None
        return self._only_imports[name]

    def home(self, binding: Binding) -> Scope:
        """A scope that holds every read of the binding."""
        return MODULE if self._declared(binding.name, binding.scope) else binding.scope

    @staticmethod
    def _holds(scope: Scope, node: Node) -> bool:
        return scopes_around(ancestors(node))[0].key == scope.key

    def bindings(self, name: str, scope: Scope) -> list[Binding]:
        """All that bind the name in this scope, in source order, by `global` or `nonlocal` too."""
        key = name, scope.key
        if key not in self._bindings:
            found = [
                b
                for node in self._identifiers(name, self._possible_targets(name, scope))
                if (b := binding_at(node))
            ]
            outward = "global" if scope.node is None else "nonlocal"
            start, end = self.extent(scope)
            self._bindings[key] = sorted(
                (
                    binding
                    for binding in found + self.imports_of(name)
                    if binding.scope.key == scope.key
                    or (start <= binding.span[0] < end and self._declared(name, binding.scope) == outward)
                ),
                key=lambda binding: binding.effective,
            )
        return self._bindings[key]

    def reaching(self, name: str, nodes: list[Node]) -> list[Binding]:
        """The bindings that the name can have at the first node of a lineage, in source order."""
        place = nodes[0]
        if (only := self._only_import(name)) and only[0].span[1] <= place.start_byte:
            return only
        deferred = False
        found: list[Binding] = []
        scopes = scopes_around(nodes)
        for depth, scope in enumerate(scopes):
            declared = self._declared(name, scope)
            if declared == "global":
                return self._live(self.bindings(name, MODULE), nodes, MODULE, deferred=True)
            if not declared and not (scope.is_class and depth) and (bindings := self.bindings(name, scope)):
                found = self._live(bindings, nodes, scope, deferred) + found
                # Until a class binds a name, its body sees the outer one.
                if not scope.is_class or any(always_runs_before(binding, place) for binding in found):
                    return found or ([] if scope.is_class or scope.node is None else bindings)
            deferred = deferred or scope.key[1] in FUNCTIONS
        return found

    def final(self, name: str) -> list[Binding]:
        """The bindings that a global can have once the module has run."""
        bindings = [binding for binding in self.bindings(name, MODULE) if binding.kind != "declaration"]
        unconditional = [
            index for index, binding in enumerate(bindings) if block_of(binding.node).type == "module"
        ]
        return bindings[unconditional[-1] :] if unconditional else bindings

    @staticmethod
    def _live(bindings: list[Binding], nodes: list[Node], scope: Scope, deferred: bool) -> list[Binding]:
        """`deferred` code runs at any later time, so it also sees the bindings below it."""
        bindings = [binding for binding in bindings if binding.kind != "declaration"]
        if len(bindings) == 1 and (deferred or bindings[0].effective <= nodes[0].start_byte):
            return bindings
        place = nodes[0]
        loops = [node for node in nodes if node.type in _LOOPS]
        live: list[Binding] = []
        for binding in bindings:
            local = binding.scope.key == scope.key
            if local and always_runs_before(binding, place):
                live = [earlier for earlier in live if earlier.scope.key != scope.key] + [binding]
                loops = [loop for loop in loops if not contains(loop, binding.node)]
            elif (
                deferred
                or not local
                or scope.key[1] in COMPREHENSIONS
                or (binding.effective <= place.start_byte and not _in_other_branch(binding.node, nodes))
                or any(contains(loop, binding.node) for loop in loops)
            ):
                live.append(binding)
        return live


def _in_other_branch(node: Node, place: list[Node]) -> bool:
    """Whether the node lies in an earlier arm of an `if` in a later arm of which the place lies."""
    return any(
        arm.type in ("elif_clause", "else_clause")
        and statement.type == "if_statement"
        and field(statement, "consequence").start_byte <= node.start_byte < arm.start_byte
        and block_of(node).start_byte > statement.start_byte
        for arm, statement in itertools.pairwise(place)
    )
