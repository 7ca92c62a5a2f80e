"""A project's requirements outside its metadata, as the lines of a requirements file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jaxup.errors import JaxupError
from jaxup.project import specifiers
from jaxup.project.declarations import normalized
from jaxup.project.requirements import requirement_lines
from jaxup.project.text import parse_toml, read_text, shown, table_at
from jaxup.runs.builds import Build, strings

_GPU_WHEELS = ("jax-releases", "libtpu")


def groups(project: Build) -> dict[str, list[str]]:
    """Dependency groups, Poetry's among them."""
    standard = {
        normalized(name): items for name, items in table_at(project.pyproject, "dependency-groups").items()
    }

    def expanded(name: str, outer: tuple[str, ...]) -> Iterator[str]:
        items = standard.get(name) if name not in outer else None
        yield from strings(items)
        for item in items if isinstance(items, list) else ():
            if isinstance(item, dict):
                yield from expanded(normalized(str(item.get("include-group"))), (*outer, name))

    found = {name: list(expanded(name, ())) for name in standard}
    poetry = table_at(project.pyproject, "tool", "poetry")
    tables = {name: table_at(poetry, "group", name, "dependencies") for name in table_at(poetry, "group")}
    for name, table in {"dev": table_at(poetry, "dev-dependencies"), **tables}.items():
        if table:
            found.setdefault(normalized(name), []).extend(from_poetry(project, table))
    return found


def from_poetry(project: Build, table: dict[str, Any]) -> Iterator[str]:
    for name, value in table.items():
        choice = value[-1] if isinstance(value, list) and value else value
        fields = choice if isinstance(choice, dict) else {"version": choice}
        if name == "python" or fields.get("optional"):
            continue
        extras = f"[{','.join(strings(fields['extras']))}]" if fields.get("extras") else ""
        try:
            clauses = specifiers.parse(str(fields.get("version", "")).rpartition("|")[2], "poetry")
        except ValueError:
            raise JaxupError(f"{project.root.name}: {value!r} is not a valid constraint for {name}") from None
        url = _url(fields, project.root)
        marker = f" ; {fields['markers']}" if "markers" in fields else ""
        yield name + extras + (f" @ {url}" if url else specifiers.joined(clauses)) + marker


def from_file(project: Build, path: Path) -> Iterator[str]:
    """Its requirements and index options. A constraint counts only for what the file also requires."""
    if not path.is_file():
        raise JaxupError(f"{shown(str(path))}: no such file")
    lines = [
        (re.sub(r"(^|\s)#.*|\s--hash[=\s]\s*\S+", "", re.sub(r"\\\r?\n", " ", line.text)).strip(), line)
        for line in requirement_lines(str(path))
    ]
    required = {name_in(text) for text, line in lines if not line.is_constraint}
    for text, line in lines:
        if not text or (line.is_constraint and name_in(text) not in required):
            continue
        if not (text.startswith("-") and any(word in text for word in _GPU_WHEELS)):
            yield with_url(text, project.root)


def with_url(line: str, folder: Path) -> str:
    """`-e ../lib[test]` becomes a requirement on that folder's URL, with a name that stands for any."""
    text = re.sub(r"^(-e|--editable)[\s=]*", "", line)
    path, bracket, extras = text.partition("[")
    if (path.startswith((".", "/")) or ("/" in path and ":" not in path)) and (folder / path).is_dir():
        return f"local{bracket}{extras} @ {(folder / path).resolve().as_uri()}"
    return text


def name_in(line: str) -> str:
    return normalized(re.split(r"[^\w.-]", line, maxsplit=1)[0])


def uv_sources(project: Build) -> dict[str, str]:
    """The URLs that `[tool.uv.sources]` gives to requirements, in the project or in its workspace's root."""
    found = {}
    for root in reversed([project.root, *project.root.parents]):
        if not root.is_relative_to(project.tree.top):
            continue
        settings = table_at(_pyproject(project.tree.place_of(root)), "tool", "uv")
        if root != project.root and "workspace" not in settings:
            continue
        for pattern in strings(table_at(settings, "workspace").get("members")):
            for member in [root, *root.glob(pattern)]:
                found[normalized(str(table_at(_pyproject(member), "project").get("name")))] = member.as_uri()
        for name, source in table_at(settings, "sources").items():
            if isinstance(source, dict) and (url := _url(source, root)):
                found[normalized(name)] = url
    return found


def _pyproject(folder: Path) -> dict[str, Any]:
    path = str(folder / "pyproject.toml")
    return parse_toml(read_text(path), path)


def _url(source: dict[str, Any], folder: Path) -> str | None:
    if "path" in source:
        return (folder / str(source["path"])).resolve().as_uri()
    url = source.get("url")
    if "git" in source:
        revision = source.get("rev") or source.get("tag") or source.get("branch")
        url = f"git+{str(source['git']).removeprefix('git+')}" + (f"@{revision}" if revision else "")
    return url and str(url) + (f"#subdirectory={source['subdirectory']}" if "subdirectory" in source else "")
