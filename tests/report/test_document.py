"""Every kind of block, in every renderer."""

import re

import pytest
from markdown_it import MarkdownIt
from report.reports import finding

from jaxup.report import markdown, terminal
from jaxup.report.console import COLOUR, Style
from jaxup.report.document import (
    Bullets,
    Code,
    Document,
    Facts,
    Findings,
    Item,
    Lines,
    Section,
    Span,
    Step,
    Table,
    labelled,
    verbatim,
)

UPGRADE = Document(
    "jaxup upgrade",
    [
        Section("Packages", [Table(("Name", "Uses"), [["jax", 1200], ["optax", 3]])]),
        Section("Edits", [Bullets([Item(verbatim("a.py"), ["use `jax.tree.map`"])])], is_minor=True),
        Facts([("Python", "3.13"), ("", verbatim("`x`"))]),
        Code("-old\n+new", "diff"),
    ],
    [labelled("Target", "jax 0.12.2")],
    Span("The results are the same.", "good"),
    steps=[Step("pip install .", "install it")],
)
TERMINAL = """\
Packages ----------------------------------------------------------------

  Name   Uses
  jax    1,200
  optax      3

Edits
  a.py
      use `jax.tree.map`

  Python  3.13
          `x`

  -old
  +new

Target: jax 0.12.2
The results are the same.

Next:
  pip install .  # install it
"""
MARKDOWN = """\
## jaxup upgrade

**The results are the same.**

**Target:** jax 0.12.2

```sh
pip install .  # install it
```

### Packages

| Name | Uses |
| --- | --- |
| jax | 1,200 |
| optax | 3 |

### Edits

- `a.py`
  - use `jax.tree.map`

- **Python:** 3.13
  - `` `x` ``

```diff
-old
+new
```
"""


def test_a_terminal_ends_with_the_outcome_and_markdown_begins_with_it():
    assert terminal.render(UPGRADE, Style()) == TERMINAL
    assert markdown.render(UPGRADE) == MARKDOWN


def test_colour_moves_nothing():
    coloured = terminal.render(UPGRADE, COLOUR)
    assert re.sub(r"\x1b\[\d+m|`", "", coloured) == TERMINAL.replace("`", "")


def everywhere(text):
    line = [text, Span(text, "error"), " ", verbatim(text)]
    blocks = [
        Lines([text, line]),
        Facts([(text, text), ("", line)]),
        Bullets([Item(text, [text, line])]),
        Table([text], [[line]]),
        Code(text),
        Findings([finding(path=text, message=text, source_line=text)]),
    ]
    return Document("jaxup", [Section(line, blocks)], [line], line, [line], [Step(text, text)], [text])


def tags(text):
    html = MarkdownIt().enable(["table", "strikethrough"]).render(markdown.render(everywhere(text)))
    return set(re.findall(r"<(\w+)", html)), html.count("<li>"), html.count("<td>")


@pytest.mark.parametrize(
    "text",
    ["<img src=x>", "[a](b)", "a\n```\n# b", "a | b", "\x1b[2J\u202e", "- a", "1. a", "+ a", "---", "     a"],
)
def test_users_text_stays_text(text):
    assert tags(text) == tags("plain")
    assert terminal.render(everywhere(text), Style()).replace("\n", "").isprintable()
