"""Reading import statements straight from the text, so that most files need no parsing."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

_GAP = r"(?:[ \t\f]|\\\r?\n)"
_KEYWORD_AND_NAMES = re.compile(
    rb"import\b(?:[ \t\\\r\n]*\([^()#]*(?:#[^\n]*\n[^()#]*)*\)|[^\n;#\\]*(?:\\\r?\n[^\n;#\\]*)*)"
)
_BEFORE_KEYWORD = re.compile(rf"(?:^|[;:]){_GAP}*(?:from\b{_GAP}*((?:[\w.]|{_GAP})*?[\w.]){_GAP}*)?\Z")
_ITEM = re.compile(r"#.*|(\*|\w+(?:[\s\\]*\.[\s\\]*\w+)*)(?:[\s\\]+as[\s\\]+(\w+))?")


class Import(NamedTuple):
    """One item of an import statement. Spans count bytes from the statement's `import` keyword."""

    name: str
    """The name that it binds, or `*`."""
    module: str
    """With its leading dots, if relative."""
    member: str | None
    alias: str | None
    span: tuple[int, int]

    @property
    def dotted(self) -> str:
        """All that it imports."""
        if self.member in (None, "*"):
            return self.module
        return f"{self.module}{'' if self.module.endswith('.') else '.'}{self.member}"

    @property
    def bound_module(self) -> str:
        """`import a.b` binds `a`; every other form goes through the module that it names."""
        return self.name if self.member is None and self.alias is None else self.module


class Statement(NamedTuple):
    """Text that reads as an import statement. It may yet lie in a string or a comment."""

    keyword: int
    imports: tuple[Import, ...]


def scan_imports(code: bytes) -> list[Statement]:
    statements = []
    for match in _KEYWORD_AND_NAMES.finditer(code):
        keyword = match.start()
        start = code.rfind(b"\n", 0, keyword) + 1
        while code.endswith((b"\\\n", b"\\\r\n"), 0, start):
            start = code.rfind(b"\n", 0, start - 1) + 1
        imports = _read(code[max(start, keyword - 1000) : keyword], match[0])
        if imports:
            statements.append(Statement(keyword, imports))
    return statements


def _without_gaps(dotted: str) -> str:
    return "".join(dotted.replace("\\", "").split())


@lru_cache(maxsize=20_000)
def _read(before: bytes, rest: bytes) -> tuple[Import, ...]:
    head = _BEFORE_KEYWORD.search(before.decode(errors="replace"))
    if head is None:
        return ()
    source = head[1] and _without_gaps(head[1])
    names = rest.decode()
    imports = []
    for item in _ITEM.finditer(names, len("import")):
        if item[1] is None:
            continue
        dotted, alias = _without_gaps(item[1]), item[2]
        span = item.span()
        if len(names) != len(rest):
            span = len(names[: span[0]].encode()), len(names[: span[1]].encode())
        if source:
            imports.append(Import(alias or dotted, source, dotted, alias, span))
        else:
            imports.append(Import(alias or dotted.partition(".")[0], dotted, None, alias, span))
    return tuple(imports)
