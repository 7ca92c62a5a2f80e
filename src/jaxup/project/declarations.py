"""What a project says about one distribution, and where it says it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from jaxup.errors import JaxupError
from jaxup.project import specifiers
from jaxup.project.specifiers import Clause, Dialect
from jaxup.project.text import read_text, shown

PACKAGE, APPLICATION, OPTIONAL = range(3)
"""How much a list of requirements says about what the code supports, from most to least."""

UNREADABLE = "it can't be read"

_NAME = r"\s*([A-Za-z0-9][\w.-]*)(?:\s*\[([^\]]*)\])?"
_CONSTRAINT = r"([\s\\]*\(?\s*)((?:(?!\s--)[^;#@)'\"])*)"


class Group(NamedTuple):
    """Requirements that are installed together."""

    rank: int
    name: str
    """Tells it from the project's other groups. That of an extra or a dependency group is normalized."""
    kind: Literal["list", "extra", "group"] = "list"


class DeclaredRequirement(NamedTuple):
    """One requirement. Each alternative of a constraint with `||` is one of these."""

    name: str
    clauses: tuple[Clause, ...]
    path: str
    """Absolute."""
    line: int
    group: Group
    condition: str
    """Its marker, or whatever else sets it apart from its alternatives. Empty if it always applies."""
    dialect: Dialect
    start: int
    end: int
    """Where its constraint stands in the file's text, or would stand."""
    frozen: str = ""
    """Why its constraint can't be edited, if it can't."""
    extras: tuple[str, ...] = ()
    marker: str = ""
    url: str = ""
    text: str = ""
    """The whole requirement as it is written, where that is in pip's dialect."""
    optional: bool = False
    """Whether Poetry installs it only with an extra."""

    @property
    def specifier(self) -> str:
        """The constraint in PEP 440, whatever the file's dialect."""
        return specifiers.joined(self.clauses)

    @property
    def pep_508(self) -> str:
        """The requirement as pip reads it."""
        if self.text:
            return self.text
        extras = f"[{','.join(self.extras)}]" if self.extras else ""
        version = f" @ {self.url}" if self.url else self.specifier
        return self.name + extras + version + (f" ; {self.marker}" if self.marker else "")

    @property
    def floors(self) -> list[Clause]:
        return [clause.floor for clause in self.clauses if clause.floor]

    @property
    def place(self) -> str:
        return f"{shown(self.path)}:{self.line}"


def normalized(name: str) -> str:
    return name.lower().replace("_", "-").replace(".", "-")


def without_comments(line: str) -> str:
    """A line of a requirements file, joined up, without its comment and hashes."""
    return re.sub(r"(^|\s)#.*|\s--hash[=\s]\s*\S+", "", re.sub(r"\\\r?\n", " ", line)).strip()


class Manifest:
    """One file, being searched for requirements on some distributions, or with None on any."""

    def __init__(self, path: str, names: Collection[str] | None) -> None:
        self.path = path
        self.names = names
        self.text = read_text(path)

    def wants(self, name: str) -> bool:
        return self.names is None or normalized(name) in self.names

    def mentions_a_name(self) -> bool:
        text = normalized(self.text)
        return self.names is None or any(name in text for name in self.names)

    def lines(self, start: int, end: int) -> Iterator[tuple[int, str]]:
        """Each line that isn't empty, with its offset. A backslash at the end joins the next."""
        for line in re.compile(r"(?:#[^\r\n]*|\\\r?\n|[^\r\n])+").finditer(self.text, start, end):
            yield line.start(), line[0]

    def requirement(
        self, start: int, text: str, group: Group, dialect: Dialect = "pip"
    ) -> list[DeclaredRequirement]:
        """Read `name[extras] constraint ; marker`, which stands at `start`, if the name is one of ours."""
        name = re.match(_NAME, text)
        if not name or not self.wants(name[1]):
            return []
        rest = re.compile(_CONSTRAINT).match(text, name.end())
        assert rest  # Every part of the pattern may be empty.
        constraint = rest[2].rstrip(" \t\r\n\\")
        tail = text[rest.end() :]
        tail = re.split(r"\s#" if tail.startswith("@") else "#", tail)[0]  # A URL may have a fragment.
        if constraint.startswith(("/", ":", "+")):  # A folder or a bare URL.
            return []
        frozen = "it is a URL" if tail.startswith("@") else "it has hashes" if "--hash" in tail else ""
        if dialect == "conda":
            constraint = re.sub(r"(?<=[\d*])\s+[a-z*]\S*$", "", constraint)  # The build string.
        marker = tail.partition(";")[2].partition("--")[0].strip(" \t\r\n\\")
        found = self.constraint(
            normalized(name[1]),
            start + (rest.start(2) if constraint else name.end()),
            constraint,
            group,
            dialect,
            condition=marker,
        )
        extras = tuple(re.findall(r"[\w.-]+", name[2] or ""))
        written = without_comments(text)
        url = re.match(r"@\s*(\S+)", tail)
        return [
            each._replace(
                text=written if dialect == "pip" else "",
                frozen=frozen or each.frozen,
                extras=extras,
                marker=marker,
                url=url[1].rstrip(";") if url else "",
            )
            for each in found
        ]

    def constraint(
        self, name: str, start: int, text: str, group: Group, dialect: Dialect, condition: str = ""
    ) -> list[DeclaredRequirement]:
        line = len((self.text[:start] + ".").splitlines())
        blank = DeclaredRequirement(
            name, (), self.path, line, group, condition, dialect, start, start + len(text)
        )
        if any(placeholder in text for placeholder in "${%"):
            return [blank._replace(frozen="it is a template")]
        try:
            if "|" not in text:
                return [blank._replace(clauses=specifiers.parse(text, dialect))]
            frozen = blank._replace(frozen="it has alternatives")
            return [
                frozen._replace(clauses=specifiers.parse(choice, dialect), condition=condition + choice)
                for choice in re.split(r"\|+", text)
            ]
        except ValueError:
            if self.names is None:  # One odd line must not hide the others.
                return [blank._replace(frozen=UNREADABLE)]
            raise JaxupError(
                f"{blank.place}: {text!r} is not a valid version constraint for {name}"
            ) from None
