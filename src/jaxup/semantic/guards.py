"""On which releases control gets to a place, and whether a failure there is caught."""

from __future__ import annotations

import itertools
import re
from bisect import bisect_left
from functools import cached_property
from typing import TYPE_CHECKING

from tree_sitter import Node

from jaxup.catalog.reach import EVERYWHERE, Reach, elsewhere, is_reachable, only, releases_in
from jaxup.semantic.bindings import COMPREHENSIONS, FUNCTIONS, enters_function
from jaxup.semantic.callers import called_on, returns_from
from jaxup.semantic.control_flow import arms, body_of, conditions_before, exits, handlers
from jaxup.semantic.skip_marks import not_skipped, not_skipped_by
from jaxup.source.syntax import ancestors, children, descendants, field, is_field, text

if TYPE_CHECKING:
    from jaxup.semantic.module import SemanticModel
    from jaxup.semantic.uses import Use

_TOP_LEVEL_GUARD = re.compile(
    rb"\n(?:(?:if|assert)\b[^\n]*(?:ersion|ERSION|hasattr)|if not \w+:|pytestmark =)"
)
_EXPECTS_ERROR = rb"(?:\w+\.)*(?:suppress|raises|assertRaises\w*)\("
_MAY_REFUSE = rb"[\w.]*(?:require|check|ensure|skip|assert)\w*(?:jax|flax|optax|version)|_?require\w*\("
_CATCH_ALL = frozenset({"Exception", "BaseException"})
_MISSING_NAME_ERRORS = _CATCH_ALL | {"ImportError", "ModuleNotFoundError", "AttributeError"}
_BASES = {"ModuleNotFoundError": "ImportError"}


def _caught_names(handler: Node) -> set[str]:
    return {text(name) for value in children(handler)[:-1] for name in descendants(value, "identifier")} or {
        "Exception"
    }


def _catching(error: str) -> set[str]:
    """The names under which a handler catches it."""
    return {error, _BASES.get(error, error), *_CATCH_ALL}


def _awaits_a_break(handler: Node) -> bool:
    """A handler of other errors, such as `ValueError`, may run on any release."""
    return bool(_caught_names(handler) & {*_MISSING_NAME_ERRORS, "TypeError"})


class Guards:
    def __init__(self, module: SemanticModel) -> None:
        self._module = module
        self._reaches: dict[tuple[tuple[int, int], int], Reach] = {}
        self._blocks: dict[tuple[int, int], tuple[list[Node], list[Reach]]] = {}
        self._narrowing_from: list[tuple[int, Reach]] = []
        self._successes: dict[tuple[int, int], Reach] = {}

    def reach(self, node: Node) -> Reach:
        nodes = ancestors(node)
        reach = self._top_level(node.start_byte)
        for child, parent in itertools.pairwise(nodes):
            if parent.type in _NARROWING:
                key = child.byte_range, parent.kind_id
                if key not in self._reaches:
                    self._reaches[key] = EVERYWHERE  # What a guard that depends on itself sees.
                    self._reaches[key] = self._entering(child, parent)
                reach &= self._reaches[key]
        return reach

    @cached_property
    def tests_releases(self) -> bool:
        """Whether the file may hold a guard at all, which makes a dearer search for one worth while."""
        signs = b"__version", b"hasattr(", b"= getattr(", b"signature(", b"except AttributeError"
        return any(sign in self._module.code for sign in signs)

    def after(self, node: Node) -> Reach:
        """Where a statement is reached and, if it is tried, also succeeds."""
        reach = self.reach(node)
        statement = node.parent if node.type == "assignment" else node
        block = statement and statement.parent
        if statement and block and block.parent is not None and block.parent.type == "try_statement":
            reach &= self._succeeds(statement)
        return reach

    def _entering(self, child: Node, parent: Node) -> Reach:
        kind, truth = parent.type, self._module.conditions.truth
        if kind in ("if_statement", "elif_clause"):
            if is_field(child, parent, "condition"):
                return EVERYWHERE
            if child.type == "block":
                return truth(field(parent, "condition")).true
            reach = EVERYWHERE
            for condition in conditions_before(child, parent):
                reach &= truth(condition).false
            return reach
        if kind in FUNCTIONS:
            is_narrowed = is_field(child, parent, "body") and self.tests_releases
            return called_on(self._module, parent) if is_narrowed else EVERYWHERE
        if kind in COMPREHENSIONS:
            reach = EVERYWHERE
            for clause in parent.named_children if is_field(child, parent, "body") else ():
                reach &= truth(children(clause)[0]).true if clause.type == "if_clause" else EVERYWHERE
            return reach
        if kind == "match_statement":
            return EVERYWHERE if child.type != "block" else self._module.conditions.cases(children(parent)[0])
        if kind == "conditional_expression":
            _, condition, second = children(parent)
            return EVERYWHERE if child == condition else truth(condition)[child == second]
        if kind == "boolean_operator":
            left = field(parent, "left")
            return EVERYWHERE if child == left else truth(left)[text(field(parent, "operator")) == "or"]
        if kind == "try_statement":
            if child.type == "else_clause":
                return self._succeeds(field(parent, "body"))
            is_fallback = child in handlers(parent) and _awaits_a_break(child)
            return elsewhere(self._succeeds(field(parent, "body"))) if is_fallback else EVERYWHERE
        if kind == "decorated_definition":
            return not_skipped(self._module, parent) if child.type != "decorator" else EVERYWHERE
        return self.past_statements(parent, child.start_byte)

    def past_statements(self, block: Node, offset: int) -> Reach:
        if block.byte_range not in self._blocks:
            self._blocks[block.byte_range] = block.named_children, [EVERYWHERE]
        statements, reaches = self._blocks[block.byte_range]
        position = bisect_left(statements, offset, key=lambda statement: statement.start_byte)
        holder = ancestors(block)[1]
        while (index := len(reaches) - 1) < position:
            reaches.append(reaches[index])  # What a guard that depends on itself sees.
            reach = reaches[index] & self._continues(statements[index])
            if holder.type == "try_statement" and self._is_tried(statements[index]):
                reach &= self._succeeds(statements[index])
            reaches[index + 1 :] = [reach]
        return reaches[position]

    def _is_tried(self, statement: Node) -> bool:
        """What follows a fault that is reported must be judged too, or each would hide the next."""
        return any(use.missing and use.is_caught for use in self._module.finder.within(statement))

    def _continues(self, statement: Node) -> Reach:
        """Where control gets past a statement."""
        kind, truth = statement.type, self._module.conditions.truth
        if kind == "assert_statement":
            passes = truth(children(statement)[0]).true
            return passes if is_reachable(passes) else EVERYWHERE
        if kind == "if_statement":
            return self._past_arms(arms(statement))
        if kind == "assignment" and text(field(statement, "left")) == "pytestmark":
            return not_skipped_by(self._module, statement)
        if kind == "expression_statement" and re.match(_MAY_REFUSE, statement.text or b""):
            function = children(statement)[0].child_by_field_name("function")
            return returns_from(self._module.definitions(function)) if function else EVERYWHERE
        if kind == "try_statement" and (catchers := handlers(statement)):
            body = field(statement, "body")
            leaving = [exits(body_of(handler)) for handler in catchers]
            if exits(body) and not any(leaving) and all(map(_awaits_a_break, catchers)):
                return elsewhere(self._succeeds(body))
            if all(leaving) and self._is_tried(body):
                return self._succeeds(body)
        return EVERYWHERE

    def _past_arms(self, choices: list[Node]) -> Reach:
        leaves = [exits(body_of(arm)) for arm in choices]
        last_exit = max((index for index, leaving in enumerate(leaves) if leaving), default=-1)
        passes, untried = 0, EVERYWHERE
        for arm, leaving in zip(choices[: last_exit + 1], leaves, strict=False):
            condition = arm.child_by_field_name("condition")
            true, false = self._module.conditions.truth(condition) if condition else (EVERYWHERE, 0)
            passes |= 0 if leaving else untried & true
            untried &= false
        passes |= untried
        is_refusal = exits(body_of(choices[0]), raising_only=True)
        return EVERYWHERE if not passes or (is_refusal and not is_reachable(passes)) else passes

    @cached_property
    def _top_level_guards(self) -> list[int]:
        """Those that are yet to be worked out, last first."""
        return [line.start() for line in _TOP_LEVEL_GUARD.finditer(b"\n" + self._module.code)][::-1]

    def _top_level(self, offset: int) -> Reach:
        """Earlier top-level statements lie in other pieces, so they are found by their text."""
        outline, pending = self._module.outline, self._top_level_guards
        while pending and pending[-1] < offset:
            start = pending[-1]
            statement = None if outline.regions.in_long_string(start) else outline.node_at(start).parent
            if statement is not None and statement.end_byte > offset:
                break
            pending.pop()
            if statement is not None and (passes := self._continues(statement)) != EVERYWHERE:
                self._narrowing_from.append((statement.end_byte, passes))
        reach = EVERYWHERE
        for end, passes in self._narrowing_from:
            reach &= passes if end <= offset else EVERYWHERE
        return reach

    def _succeeds(self, code: Node) -> Reach:
        """Where none of the names in the code is missing."""
        key = code.byte_range
        if key not in self._successes:
            self._successes[key] = reach = EVERYWHERE
            for use in self._module.finder.within(code):
                if not any(node.type in FUNCTIONS and node.start_byte >= key[0] for node in use.ancestors):
                    library = use.name.library
                    reach &= only(library, ~(use.missing & releases_in(use.reference.reach, library)))
            self._successes[key] = reach
        return self._successes[key]

    def catches(self, node: Node, error: str, *, deliberate: bool = False) -> bool:
        """Whether the code expects that the node may raise this error, and carries on.

        A catch-all around working code hides a break rather than handling it, so it counts only
        if it is `deliberate` (the node is a probe, not work) or falls back on a library.
        """
        nodes = ancestors(node)
        for child, parent in itertools.pairwise(nodes):
            if enters_function(child, parent):
                break
            if child.type == "block" and parent.type == "try_statement":
                handler = self._handler_for(parent, error)
                if handler is None or exits(children(handler)[-1], raising_only=True):
                    continue
                if deliberate or not _caught_names(handler) & _CATCH_ALL or self._uses_library(handler):
                    return True
            elif child.type == "block" and parent.type == "with_statement":
                for item in descendants(parent.named_children[0], "call"):
                    names = {text(name) for name in descendants(item, "identifier")}
                    if re.match(_EXPECTS_ERROR, item.text or b"") and names & _catching(error):
                        return True
        return False

    def is_fallback(self, use: Use) -> bool:
        """Whether the use is a spelling that a `try`, or a test for this very name, chooses between."""
        member = use.name.symbol.rpartition(".")[2].encode()
        for child, parent in zip(use.ancestors, use.ancestors[1:], strict=False):
            if parent.type in ("if_statement", "elif_clause", "conditional_expression"):
                condition = parent.child_by_field_name("condition") or children(parent)[1]
                test = condition.text or b""
                if b"hasattr" in test and re.search(rb"""["']%b["']""" % member, test):
                    return True
            if parent.type == "try_statement" and child.type != "else_clause":
                catchers = [h for h in handlers(parent) if _caught_names(h) & _MISSING_NAME_ERRORS]
                if child in catchers and self._succeeds(field(parent, "body")) != EVERYWHERE:
                    return True
                if child.type == "block" and any(self._uses_library(handler) for handler in catchers):
                    return True
        return False

    def handles(self, node: Node, error: str) -> bool:
        """Whether the node runs only after that error was raised by a library's code in a `try`."""
        nodes = ancestors(node)
        return any(
            parent.type == "try_statement"
            and child == self._handler_for(parent, error)
            and self._uses_library(field(parent, "body"))
            for child, parent in itertools.pairwise(nodes)
        )

    def _uses_library(self, code: Node) -> bool:
        return any(True for _ in self._module.finder.within(code))

    @staticmethod
    def _handler_for(statement: Node, error: str) -> Node | None:
        wanted = _catching(error)
        return next((handler for handler in handlers(statement) if _caught_names(handler) & wanted), None)


_NARROWING = frozenset(
    {"if_statement", "elif_clause", "conditional_expression", "boolean_operator"}
    | {"try_statement", "decorated_definition", "block", "match_statement"}
    | COMPREHENSIONS
    | FUNCTIONS
)
