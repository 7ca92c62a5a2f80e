"""An entry's example as a syntax tree, to make other programs from."""

from __future__ import annotations

import ast

from tools.proofs.claims import Claim, script


class Example:
    """Each instance has a tree of its own, which the caller may change."""

    def __init__(self, claim: Claim) -> None:
        self.tree = ast.parse(script(claim.example))
        self._subject = claim.subject
        self._imported = {
            alias.asname or alias.name.partition(".")[0]: _meaning(statement, alias)
            for statement in ast.walk(self.tree)
            if isinstance(statement, ast.Import | ast.ImportFrom)
            for alias in statement.names
        }
        self.mentions = [
            node for node in ast.walk(self.tree) if isinstance(node, ast.expr) and self._is_subject(node)
        ]
        """The expressions that stand for the entry's function, constant or member."""
        self.calls = [
            node for node in ast.walk(self.tree) if isinstance(node, ast.Call) and node.func in self.mentions
        ]

    def _is_subject(self, node: ast.expr) -> bool:
        if self._subject.startswith("."):
            return isinstance(node, ast.Attribute) and node.attr == self._subject[1:]
        if not isinstance(node, ast.Name | ast.Attribute):
            return False
        variable, dot, rest = ast.unparse(node).partition(".")
        return self._imported.get(variable, "?") + dot + rest == self._subject

    def replace(self, old: ast.expr, source: str) -> None:
        new = expression(source)

        class Replacer(ast.NodeTransformer):
            def visit(self, node: ast.AST) -> ast.AST:
                return new if node is old else self.generic_visit(node)

        Replacer().visit(self.tree)

    def insert_above(self, node: ast.expr, source: str) -> None:
        """Puts statements above the top-level one that holds the node."""
        index = next(index for index, statement in enumerate(self.tree.body) if node in ast.walk(statement))
        self.tree.body[index:index] = ast.parse(source).body

    def __str__(self) -> str:
        return ast.unparse(self.tree)


def expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def _meaning(statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> str:
    if isinstance(statement, ast.ImportFrom):
        return f"{statement.module}.{alias.name}"
    return alias.name if alias.asname else alias.name.partition(".")[0]
