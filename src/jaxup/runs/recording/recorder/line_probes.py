"""Add probes to a syntax tree that tell which statements and branches ran."""

from __future__ import annotations

import ast

from .syntax import UNTOUCHED_FIELDS, UNTOUCHED_NODES, position, runtime_call, runtime_member

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class LineProbes:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self.statements: dict[str, tuple[int, int]] = {}
        self.branches: dict[str, tuple[int, int, int, int]] = {}

    def add_to(self, node: Any) -> None:
        # pytest words its messages from the text of an assertion.
        if type(node).__name__ in UNTOUCHED_NODES or isinstance(node, ast.Assert):
            return
        for name, value in ast.iter_fields(node):
            if name in UNTOUCHED_FIELDS:
                continue
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    self.add_to(child)
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                setattr(node, name, self._block(value, node))
        if isinstance(node, ast.Lambda):
            node.body = self._branch(node.body)
        elif isinstance(node, ast.IfExp):
            node.body, node.orelse = self._branch(node.body), self._branch(node.orelse)
        elif isinstance(node, ast.BoolOp):
            node.values[1:] = map(self._branch, node.values[1:])
        elif isinstance(node, (ast.ListComp, ast.SetComp, ast.GeneratorExp)):
            node.elt = self._branch(node.elt)
        elif isinstance(node, ast.DictComp):
            node.value = self._branch(node.value)

    def _block(self, statements: list[Any], parent: Any) -> list[ast.stmt]:
        block: list[ast.stmt] = []
        waiting: list[ast.stmt] = []
        clause = getattr(parent, "pattern", parent if isinstance(parent, ast.ExceptHandler) else None)
        if clause:
            waiting.append(self._statement(clause.lineno, _last_line_before(statements[0], clause), clause))
        for statement in statements:
            inner = getattr(statement, "body", None) or [c.pattern for c in getattr(statement, "cases", [])]
            last = _last_line_before(inner[0], statement) if inner else statement.end_lineno
            waiting.append(self._statement(_first_line(statement), last, statement))
            if not _must_come_first(statement):
                block += waiting
                waiting = []
            block.append(statement)
        return block + waiting

    def _statement(self, first: int, last: int, node: Any) -> ast.stmt:
        key = f"{self._prefix}s{len(self.statements)}"
        self.statements[key] = first, last
        at = position(node)
        at.update(end_lineno=node.lineno, end_col_offset=node.col_offset)
        # Not an expression statement, whose value a notebook would show.
        return ast.If(_probe(key, at), [ast.Pass(**at)], [], **at)

    def _branch(self, node: Any) -> Any:
        if isinstance(node, ast.Starred):
            return node
        key = f"{self._prefix}b{len(self.branches)}"
        self.branches[key] = node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
        at = position(node)
        probed = ast.BoolOp(ast.And(), [_probe(key, at), node], **at)
        vars(probed)["is_probe"] = True
        return probed


def _probe(key: str, at: dict[str, Any]) -> ast.expr:
    """`key in reached or reach(key)`, which is always true."""
    known = ast.Compare(ast.Constant(key, **at), [ast.In()], [runtime_member("reached", at)], **at)
    return ast.BoolOp(ast.Or(), [known, runtime_call("reach", key, at)], **at)


def _first_line(node: Any) -> int:
    return int(min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]))


def _last_line_before(body: Any, header: Any) -> int:
    return max(int(header.lineno), _first_line(body) - 1)


def _must_come_first(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant) and isinstance(statement.value.value, str)
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
