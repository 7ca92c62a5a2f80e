"""Which function or class of an installed package a name stands for, going by the text alone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from jaxup.deps.sources import Sources
from jaxup.semantic.imports import Import

_TOP_LEVEL = re.compile(rb"\n(?:(def|class) (\w+)|(\w+) = ([A-Za-z_][\w.]*)[ \t]*(?=[\r\n#]))")
_CLASS = re.compile(
    rb"class \w+(?:\[[^\]]*\])?(?:\(((?:[^()]|\([^()]*\))*)\))?:.*\n(?:\s*#.*\n|\s*\n)*([ \t]*)"
)
_BASE = re.compile(rb"(?:^|,)\s*(metaclass *= *)?([A-Za-z_][\w.]*)(?![\w.]| *=)")
_MOST_HOPS = 12


class Definition(NamedTuple):
    module: str
    start: int
    """Of its `def` or `class`."""
    end: int
    is_class: bool = False
    owner: Definition | None = None
    """The class of a method."""


class Class(NamedTuple):
    indent: bytes
    bases: list[Definition]
    metaclass: Definition | None


class _Namespace(NamedTuple):
    bound: dict[str, Import | Definition | str]
    """A string is another name in the same module."""
    stars: list[str]


class Names:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._namespace = cache(self._read_namespace)
        self.find = cache(self._find)
        self.class_of = cache(self._read_class)

    def _read_namespace(self, name: str) -> _Namespace:
        module = self._sources.module(name)
        if module is None:
            return _Namespace({}, [])
        items = [item for statement in module.statements for item in statement.imports]
        bound: dict[str, Import | Definition | str] = {item.name: item for item in items}
        for found in _TOP_LEVEL.finditer(b"\n" + module.code):
            start = found.start()
            if found[1] and not module.outline.regions.in_long_string(start):
                end = module.outline.top_level_span(start)[1]
                bound[found[2].decode()] = Definition(name, start, end, found[1] == b"class")
            elif found[3]:
                bound[found[3].decode()] = found[4].decode()
        return _Namespace(bound, [self._sources.absolute(name, i.module) for i in items if i.name == "*"])

    def _find(self, module: str, dotted: str) -> Definition | None:
        return self._member(module, dotted.split("."), _MOST_HOPS, is_outside=False)

    def _member(
        self, module: str, parts: Sequence[str], hops: int, is_outside: bool = True
    ) -> Definition | None:
        if not (parts and hops and self._sources.has(module)):
            return None
        namespace, (first, *rest) = self._namespace(module), parts
        bound, submodule = namespace.bound.get(first), f"{module}.{first}"
        if isinstance(bound, Definition):
            return (
                self.method(bound, rest[0]) if bound.is_class and len(rest) == 1 else None if rest else bound
            )
        if is_outside and rest and self._sources.has(submodule):
            return self._member(submodule, rest, hops)
        if isinstance(bound, str):
            return self._member(module, [*bound.split("."), *rest], hops - 1, is_outside=False)
        if bound:
            source = self._sources.absolute(module, bound.bound_module)
            return self._member(source, [bound.member, *rest] if bound.member else rest, hops - 1)
        # Star imports branch, so each costs several hops.
        found = (self._member(star, parts, max(hops - 4, 0)) for star in reversed(namespace.stars))
        return next(filter(None, found), None)

    def code(self, definition: Definition) -> bytes:
        module = self._sources.module(definition.module)
        assert module is not None
        return module.code

    def _read_class(self, definition: Definition) -> Class:
        header = _CLASS.match(self.code(definition), definition.start)
        bases, metaclass = [], None
        for keyword, name in _BASE.findall(header[1] or b"") if header else ():
            found = self.find(definition.module, name.decode())
            if found and found.is_class and found != definition:
                bases += [] if keyword else [found]
                metaclass = found if keyword else metaclass
        return Class(header[2] if header else b"", bases, metaclass)

    def ancestry(self, definition: Definition) -> Iterator[Definition]:
        """The class, and then its bases."""
        seen = [definition]
        for each in seen:
            yield each
            seen += [base for base in self.class_of(each).bases if base not in seen]

    def method(self, definition: Definition, name: str, *, inherited: bool = False) -> Definition | None:
        for each in list(self.ancestry(definition))[inherited:]:
            indent = self.class_of(each).indent
            if indent and (found := self.nested(each, indent, name)):
                return found._replace(owner=each)
        return None

    def nested(self, outer: Definition, indent: bytes, name: str) -> Definition | None:
        """The last function of this name at this depth, since overloads come first."""
        code = self.code(outer)
        line = code.rfind(b"\n%bdef %b(" % (indent, name.encode()), outer.start, outer.end)
        if line < 0:
            return None
        start = line + 1 + len(indent)
        following = re.compile(rb"\n[ \t]{1,%d}[^\s)#]" % len(indent)).search(code, start, outer.end)
        return Definition(
            outer.module, start, following.start() if following else outer.end, False, outer.owner
        )
