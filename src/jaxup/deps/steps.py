"""What a module's body or a function may do when it runs: import, call, or fail.

This goes by the text, and errs towards too much. `importing` decides which steps are taken.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

from jaxup.deps.faults import Fault
from jaxup.deps.installed import parents
from jaxup.deps.names import Definition, Names
from jaxup.deps.sources import Sources
from jaxup.errors import JaxupError
from jaxup.semantic.imports import Import, scan_imports
from jaxup.semantic.model import SemanticModel
from jaxup.source.files import read_file

Unit: TypeAlias = str | Definition
"""A module's body, by the module's name, or a function."""

_CALL = re.compile(rb"(?<![\w.])(?<!def )(?<!class )(?:(@)([\w.]+)(\()?|((?:super\(\)\.)?[A-Za-z_][\w.]*)\()")
_KEYWORD = re.compile(rb"^(?:(class )|def |async )", re.MULTILINE)
_IMPORT_BY_NAME = re.compile(rb"""import_module\(\s*["']([\w.]+)["']""")
_LAZY = re.compile(rb"__getattr__(?:(?<=\ndef __getattr__)|(?:, *\w+)* *=)"), re.compile(rb"_LazyModule\(")
_RETURNED = re.compile(rb"\n([ \t]+)return (\w+)\s")


class Step(NamedTuple):
    offset: int
    target: Unit | Fault


class Steps:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._names = Names(sources)
        self._lazy_names = cache(self._read_lazy_names)
        self.of = cache(self._steps)

    def _steps(self, unit: Unit) -> list[Step]:
        name = unit if isinstance(unit, str) else unit.module
        module = self._sources.module(name)
        if module is None:
            return []
        if isinstance(unit, str):
            steps = [Step(f.offset, f) for f in self._sources.faults(name) if f.finding.when == "import"]
            steps += self._imports(name, module, 0, len(module.code))
            steps += self._of_body(name, module) if self._sources.is_near_a_library(name) else ()
        elif module.code.find(b" yield ", unit.start, unit.end) < 0:
            inside = range(unit.start, unit.end)
            steps = [Step(f.offset, f) for f in self._sources.faults(name) if f.offset in inside]
            steps += self._imports(name, module, unit.start, unit.end)
            steps += self._calls(name, module, unit.start, unit.end, unit.owner)
        else:
            return []
        return sorted(steps, key=lambda step: step.offset)

    def _of_body(self, name: str, module: SemanticModel) -> Iterator[Step]:
        code, start = module.code, 0
        while start < len(code):
            end = module.outline.top_level_span(start)[1]
            keyword = _KEYWORD.search(code, start, end) if module.outline.in_definition(start) else None
            if code.find(b"(", start, end) >= 0 or keyword:
                yield from self._calls(name, module, start, keyword.start() if keyword else end)
            if keyword and keyword[1]:
                yield from self._of_class(module, Definition(name, keyword.start(), end, True))
            start = end

    def _of_class(self, module: SemanticModel, definition: Definition) -> Iterator[Step]:
        names = self._names
        if indent := names.class_of(definition).indent:
            line = re.compile(rb"\n%b(?=@|\w+(?::[^=\n]+)? = )(.*)" % indent)
            for found in line.finditer(module.code, definition.start, definition.end):
                yield from self._calls(definition.module, module, *found.span(1))
        hooks = [names.method(definition, "__init_subclass__", inherited=True)]
        if metaclass := next(
            filter(None, (names.class_of(c).metaclass for c in names.ancestry(definition))), None
        ):
            hooks += [names.method(metaclass, "__new__"), names.method(metaclass, "__init__")]
        yield from (Step(definition.start, hook) for hook in hooks if hook)

    def _calls(
        self, name: str, module: SemanticModel, start: int, end: int, owner: Definition | None = None
    ) -> Iterator[Step]:
        for call in _CALL.finditer(module.code, start, end):
            callee = self._callee(name, (call[2] or call[4]).decode(), owner)
            if callee is None or module.outline.regions.in_long_string(call.start()):
                continue
            if callee.is_class:
                made = [self._names.method(callee, hook) for hook in ("__new__", "__init__", "__post_init__")]
            else:
                made = [callee, self._returned_by(callee) if call[3] else None]
            yield from (Step(call.start(2 if call[2] else 4), each) for each in made if each)

    def _callee(self, module: str, dotted: str, owner: Definition | None) -> Definition | None:
        first, _, method = dotted.partition(".")
        if first in ("self", "cls", "super()"):
            return owner and self._names.method(owner, method, inherited=first == "super()")
        return self._names.find(module, dotted)

    def _returned_by(self, factory: Definition) -> Definition | None:
        """The decorator that `@factory(...)` applies."""
        returns = _RETURNED.findall(self._names.code(factory), factory.start, factory.end + 1)
        return self._names.nested(factory, returns[-1][0], returns[-1][1].decode()) if returns else None

    def _imports(self, name: str, module: SemanticModel, start: int, end: int) -> Iterator[Step]:
        found = [(statement.keyword, item) for statement in module.statements for item in statement.imports]
        if b"import_module(" in module.code:
            found += [
                (call.start(), Import("", call[1].decode(), None, None, call.span()))
                for call in _IMPORT_BY_NAME.finditer(module.code)
            ]
        steps = (
            Step(offset, loaded)
            for offset, item in found
            if start <= offset < end
            for loaded in self.loaded_by(self._sources.absolute(name, item.module), item.member)
        )
        return iter(dict.fromkeys(steps))

    def loaded_by(self, module: str, member: str | None = None) -> list[str]:
        """The modules that an import statement runs, outermost first."""
        owners = self._sources.owners
        loaded = [name for name in (*parents(module), module, f"{module}.{member}") if name in owners]
        if member and module in owners and (behind := self._lazy_names(module).get(member)):
            loaded += [name for name in (*parents(behind), behind) if name in owners]
        return loaded

    def _read_lazy_names(self, name: str) -> dict[str, str]:
        """What a lazy module loads for each name. It tells type checkers, in a stub or an unrun block."""
        module = self._sources.module(name)
        if module is None or not any(sign.search(module.code) for sign in _LAZY):
            return {}
        try:
            statements = scan_imports(read_file(module.path + "i"))
        except JaxupError:
            statements = module.statements
        items = (item for statement in statements for item in statement.imports)
        return {item.name: self._sources.absolute(name, item.dotted) for item in items if item.member}
