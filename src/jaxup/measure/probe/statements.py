"""Reads what one module's top level binds and imports, without running it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from importlib.util import decode_source, resolve_name
from pathlib import Path
from typing import NamedTuple

_NAMESPACE_TRICK = re.compile(r"\bglobals\(\)\s*(\[|\.update|\.setdefault|\))|sys\.modules\[__name__\]")
_GLOBAL = re.compile(r"(?m)^\s+global (\w+(?:, *\w+)*) *(?:#|$)")
_DEFINES_OPTION = re.compile(r"(?:DEFINE|define)_(?:optional_)?(bool|int|float|str|enum)")


class StaticBinding(NamedTuple):
    source: str = ""
    """For an import, the module. Empty for a name that is defined here."""
    path: tuple[str, ...] = ()
    """The attributes that lead from `source`, or from this module, to the value."""
    deliberate: bool = True
    """False for an import other than `x as x`."""
    node: ast.AST | None = None
    """The definition or the assigned value."""


class Source:
    """One module's top level. Where control flow has several arms, all of them count."""

    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        self.package = path.is_dir() or path.stem == "__init__"
        self.bindings: dict[str, StaticBinding] = {}
        self.deleted: set[str] = set()
        self.stars: list[str] = []
        self.imports: list[tuple[str, str, bool]] = []
        """The module, the name taken from it if any, and whether the import always runs."""
        self.loop_variables: set[str] = set()
        self.patches: list[tuple[StaticBinding, str]] = []
        """The attributes that it sets on other objects."""
        self.ambiguous: set[str] = set()
        """Names whose value depends on a condition."""
        self.used: set[str] | None = None
        """The names that it reads; None where that was not worked out."""
        self.options: dict[str, str] = {}
        self.warning = ""
        """The deprecation warning that importing it always gives."""
        self.opaque = False
        if path.suffix == ".py" and path.is_file():
            self._read(path)
        else:
            self.opaque = not path.is_dir()

    def _read(self, path: Path) -> None:
        try:
            text = decode_source(path.read_bytes())
            tree = ast.parse(text)
        except (SyntaxError, ValueError):
            self.opaque = True
            return
        self.opaque = ("globals()" in text or "sys.modules[" in text) and bool(_NAMESPACE_TRICK.search(text))
        # A script's flags are not the library's options.
        if ("DEFINE_" in text or "define_" in text) and "\nif __name__ ==" not in text:
            self.options = dict(_options(tree))
        self._block(tree.body, certain=True)
        self.warning = next(filter(None, map(_deprecation, tree.body)), "")
        if "global " in text:
            for name in re.findall(r"\w+", " ".join(_GLOBAL.findall(text))):
                self.bindings.setdefault(name, StaticBinding())
                self.ambiguous.add(name)
        # Walking a tree costs more than parsing it, and private modules are most of the text.
        if self.package or "._" not in self.name:
            self.used = {
                node.id for node in ast.walk(tree) if type(node) is ast.Name and type(node.ctx) is ast.Load
            }
        # The probe forks hundreds of times, at a cost that grows with its memory.
        for binding in self.bindings.values():
            if isinstance(binding.node, (ast.FunctionDef, ast.ClassDef)):
                binding.node.body = []

    def _block(self, body: list[ast.stmt], certain: bool) -> None:
        for node in body:
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                self._import(node, certain)
            elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                self._bind(node.name, StaticBinding(node=node), certain)
            elif isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    self._assign(target, node.value, certain)
            elif isinstance(node, ast.Delete):
                for name in _bound_names(*node.targets):
                    self.bindings.pop(name, None)
                    self.deleted.add(name)
            elif isinstance(node, ast.If):
                self._condition(node, certain)
            elif isinstance(node, ast.Try):
                # A handler seldom runs, so the body's bindings come last and win.
                for handler in node.handlers:
                    self._block(handler.body, certain=False)
                self._block([*node.body, *node.orelse, *node.finalbody], certain=False)
            elif isinstance(node, (ast.For, ast.While, ast.With)):
                targets = [node.target] if isinstance(node, ast.For) else []
                targets += [item.optional_vars for item in getattr(node, "items", [])]
                for name in _bound_names(*targets):
                    self._bind(name, StaticBinding(), certain=False)
                self._block([*node.body, *getattr(node, "orelse", [])], certain=False)
                if isinstance(node, ast.For):
                    self.loop_variables.update(_bound_names(node.target))
            elif type(node).__name__ == "TypeAlias":
                self._bind(vars(node)["name"].id, StaticBinding(), certain)
            elif isinstance(node, (ast.AugAssign, ast.Expr)) and "__all__" in _bound_names(node):
                self.ambiguous.add("__all__")

    def _condition(self, node: ast.If, certain: bool) -> None:
        test, taken, skipped = node.test, node.orelse, node.body
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            test, taken, skipped = test.operand, skipped, taken
        if attribute_path(test)[-1:] == ("TYPE_CHECKING",):
            self._block(taken, certain)
        elif not (isinstance(test, ast.Compare) and attribute_path(test.left) == ("__name__",)):
            self._block([*skipped, *taken], certain=False)

    def _import(self, node: ast.Import | ast.ImportFrom, certain: bool) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                self.imports.append((alias.name, "", certain))
                top = alias.name.partition(".")[0]
                deliberate = alias.asname == alias.name.rpartition(".")[2]
                binding = StaticBinding(alias.name if alias.asname else top, (), deliberate)
                self._bind(alias.asname or top, binding, certain)
                continue
            package = self.name if self.package else self.name.rpartition(".")[0]
            try:
                source = resolve_name("." * node.level + (node.module or ""), package)
            except (ImportError, ValueError):
                self.opaque = True
                return
            self.imports.append((source, alias.name, certain))
            if alias.name == "*":
                self.stars.append(source)
            else:
                binding = StaticBinding(source, (alias.name,), alias.asname == alias.name)
                self._bind(alias.asname or alias.name, binding, certain)

    def _assign(self, target: ast.expr, value: ast.expr, certain: bool) -> None:
        if isinstance(target, ast.Name):
            self._bind(target.id, self.value_of(value), certain)
        elif isinstance(target, ast.Attribute):
            self.patches.append((self.value_of(target.value), target.attr))
        elif isinstance(target, (ast.Tuple, ast.List)):
            for name in _bound_names(target):
                self._bind(name, StaticBinding(node=value), certain)
                self.ambiguous.add(name)

    def value_of(self, value: ast.expr) -> StaticBinding:
        """What an expression refers to now; an import that it goes through may be deleted later."""
        path = attribute_path(value)
        first = self.bindings.get(path[0]) if path else None
        if first and first.source:
            return StaticBinding(first.source, first.path + path[1:])
        return StaticBinding(path=path, node=value)

    def _bind(self, name: str, binding: StaticBinding, certain: bool) -> None:
        if not certain and self.bindings.get(name, binding) != binding:
            self.ambiguous.add(name)
        self.bindings[name] = binding
        self.deleted.discard(name)
        self.loop_variables.discard(name)


def _deprecation(statement: ast.stmt) -> str:
    call = statement.value if isinstance(statement, ast.Expr) else None
    if isinstance(call, ast.Call) and attribute_path(call.func)[-1:] == ("warn",) and call.args:
        text = call.args[0]
        if isinstance(text, ast.Constant) and re.search(r"[Dd]eprecat|FutureWarning", ast.dump(call)):
            return str(text.value)
    return ""


def _options(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """The name and kind of each config option that a module defines."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and (
            kind := _DEFINES_OPTION.match("".join(attribute_path(node.func)[-1:]))
        ):
            for name in [*node.args[:1], *(one.value for one in node.keywords if one.arg == "name")]:
                if isinstance(name, ast.Constant):
                    yield str(name.value), kind[1]


def attribute_path(node: ast.AST | None) -> tuple[str, ...]:
    """`("a", "b")` for `a.b`; empty for anything but a dotted name."""
    if isinstance(node, ast.Attribute) and (start := attribute_path(node.value)):
        return (*start, node.attr)
    return (node.id,) if isinstance(node, ast.Name) else ()


def _bound_names(*targets: ast.AST | None) -> Iterator[str]:
    for target in targets:
        if target and not isinstance(target, (ast.Attribute, ast.Subscript)):
            yield from (node.id for node in ast.walk(target) if isinstance(node, ast.Name))
