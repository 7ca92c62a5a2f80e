"""Parse TOML so that string values keep their place in the text, which no TOML library records."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from jaxup.project.text import parse_toml

_COMMENT_OR_STRING = (
    r"#.*"
    r'|(?s:"""((?:\\.|[^\\])*?"{0,2})""")'
    r"|(?s:'''(.*?'{0,2})''')"
    r'|"((?:\\.|[^"\\\n])*)"'
    r"|'([^'\n]*)'"
)
_TAG = "\uf8ff"


class Placed(NamedTuple):
    """A string as it is written between its quotes."""

    start: int
    text: str
    quote: str

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.text)

    @property
    def value(self) -> str:
        """The string with its escapes decoded."""
        if "\\" not in self.text:
            return self.text
        return str(parse_toml(f"value = {self.quote}{self.text}{self.quote}", self.text)["value"])


def parse_placed(text: str, path: str) -> dict[str, Any]:
    """The document, with a `Placed` for each string value."""
    strings: dict[str, Placed] = {}

    def tag(token: re.Match[str]) -> str:
        if token.lastindex is None:
            return token[0]
        key = f"{_TAG}{len(strings)}"
        start = token.start(token.lastindex)
        strings[key] = Placed(start, token[token.lastindex], text[token.start() : start])
        return f'"{key}"'

    def restore(value: Any) -> Any:
        if isinstance(value, dict):
            table: dict[str, Any] = {}
            for key, item in value.items():
                _merge(table, strings[key].text if key in strings else key, restore(item))
            return table
        if isinstance(value, list):
            return [restore(item) for item in value]
        return strings[value] if isinstance(value, str) else value

    document: dict[str, Any] = restore(parse_toml(re.sub(_COMMENT_OR_STRING, tag, text), path))
    return document


def _merge(table: dict[str, Any], key: str, value: Any) -> None:
    """Tagging tells the uses of one quoted key apart, so their tables are joined again."""
    if isinstance(value, dict) and isinstance(table.get(key), dict):
        for inner, item in value.items():
            _merge(table[key], inner, item)
    else:
        table[key] = value


def placed_strings(value: Any) -> list[Placed]:
    """The strings of a value that is a string or a list."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, Placed)]
