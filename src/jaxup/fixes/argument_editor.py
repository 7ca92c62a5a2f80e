"""The argument editor. It changes only what it must: layout, comments and trailing commas stay.

editor = ArgumentEditor(module, call)
editor.rename(call.keyword("a_min"), "min")
editor.add("wrt", "nnx.Param")
remedy = editor.plan("use `min=`")
"""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from jaxup.fixes.expressions import ANY_ORDER, is_printed, quoting_obstacle, source_of
from jaxup.fixes.items import append_items, remove_items
from jaxup.fixes.plan import COMMENT_LOST, TEXT_IS_PRINTED, Addition, Plan, Remedy, assuming, not_fixed
from jaxup.semantic.calls import Argument, Call, argument_at
from jaxup.semantic.model import SemanticModel
from jaxup.semantic.side_effects import has_effects, order_matters
from jaxup.source.document import Edit
from jaxup.source.syntax import arguments, descendants, field, one_line, string_span, text


class ArgumentEditor:
    """Collects changes to one call. What can't be done safely makes `plan` decline, with the reason."""

    def __init__(self, module: SemanticModel, call: Call) -> None:
        self._module = module
        self._call = call
        self._keywords: dict[Argument, str] = {}
        self._values: dict[Argument, str] = {}
        self._removed: list[Argument] = []
        self._positional: list[Argument | str] = []
        self._leading: list[str] = []
        self._added: list[tuple[str, str]] = []
        self._obstacles: list[str] = []
        self._assumptions: list[str] = []

    def rename(self, argument: Argument, keyword: str) -> None:
        """Give a keyword another name, or a positional argument a name."""
        if argument.kind == "positional" and self._call.is_partial:
            self._assumptions.append("the partial is given no further positional arguments")
        self._keywords[argument] = keyword

    def make_positional(self, *items: Argument | str) -> None:
        """Pass these keywords, and these new expressions, after the present positional arguments."""
        if self._call.has("*") or self._call.is_partial:
            self._obstacles.append("the positions of the arguments are not known")
        if any(isinstance(item, Argument) and item.splat for item in items):
            self._obstacles.append("the argument stands in a dict")
        self._positional += items
        self._keywords.update((item, "") for item in items if isinstance(item, Argument))

    def prepend(self, value: str) -> None:
        """Add a first positional argument."""
        self._leading.append(value)

    def add(self, keyword: str, value: str) -> None:
        if self._call.has("**"):
            self._obstacles.append(f"the `**` argument may hold `{keyword}` already")
        self._added.append((keyword, value))

    def remove(self, argument: Argument) -> None:
        """Positional arguments after it move up."""
        if has_effects(self._module, argument.value):
            self._assumptions.append(f"evaluating `{one_line(argument.value)}` has no effect")
        self._removed.append(argument)

    def replace_value(self, argument: Argument, value: str) -> None:
        comments = (text(comment).rstrip() for comment in descendants(argument.value, "comment"))
        if any(comment not in value for comment in comments):
            self._obstacles.append(COMMENT_LOST)
        self._values[argument] = value

    def plan(self, description: str, assumes: str = "", additions: tuple[Addition, ...] = ()) -> Remedy:
        if obstacle := next(self._all_obstacles(), None):
            return not_fixed(description, obstacle)
        reordered = order_matters(self._module, [argument.value for argument in self._new_order()])
        assumes = assuming(assumes, *self._assumptions, ANY_ORDER if reordered else "")
        return Plan(description, tuple(sorted(self._edits())), additions, (), assumes)

    def _all_obstacles(self) -> Iterator[str]:
        yield from self._obstacles
        kept = [argument for argument in self._call.arguments if argument not in self._removed]
        names = [self._keywords.get(argument, argument.keyword) for argument in kept]
        new_names = [*filter(None, self._keywords.values()), *(keyword for keyword, _ in self._added)]
        names += (keyword for keyword, _ in self._added)
        yield from (f"`{name}` is given already" for name in new_names if names.count(name) > 1)
        if any(argument.is_shared for argument in (*self._keywords, *self._values, *self._removed)):
            yield "other code reads the same dict"
        order = self._new_order()
        unnamed = [argument for argument in order if argument.kind in ("positional", "*")]
        is_named = [bool(self._keywords.get(argument)) for argument in unnamed]
        if is_named != sorted(is_named) or (any(is_named) and self._positional):
            yield "a positional argument would follow a keyword"
        if order != self._own() and any(descendants(field(self._call.node, "arguments"), "comment")):
            yield "a comment would stand at the wrong argument"
        if is_printed(self._call.node):
            yield TEXT_IS_PRINTED
        new = [*self._values.values(), *self._leading, *(value for _, value in self._added)]
        new += (item for item in self._positional if isinstance(item, str))
        if obstacle := quoting_obstacle(self._call.node, "".join(new)):
            yield obstacle

    def _own(self) -> list[Argument]:
        """What stays between the call's own parentheses."""
        return [a for a in map(argument_at, arguments(self._call.node)) if a not in self._removed]

    def _new_order(self) -> list[Argument]:
        own = self._own()
        moved = [item for item in self._positional if isinstance(item, Argument)]
        first = [argument for argument in own if argument.kind == "positional"] if moved else []
        return [*first, *moved, *(argument for argument in own if argument not in (*first, *moved))]

    def _edits(self) -> Iterator[Edit]:
        code, holder = self._module.code, field(self._call.node, "arguments")
        before, appended = self._new_items()
        if holder.type != "argument_list":  # A lone generator shares the call's parentheses.
            items = [*(before.get(a, "") + self._rewritten(a) for a in self._own()), *appended]
            yield Edit(*holder.byte_range, f"({', '.join(items)})")
            return
        for slot, argument in zip(self._own(), self._new_order(), strict=True):
            if slot == argument:
                yield from self._in_place(argument, before.get(argument, ""))
            else:
                yield Edit(*slot.node.byte_range, before.get(argument, "") + self._rewritten(argument))
        for argument in self._call.arguments:
            if argument.splat and argument not in self._removed:
                yield from self._in_place(argument, "")
        own_removed = [argument.node for argument in self._removed if not argument.splat]
        yield from append_items(code, holder, appended, own_removed)
        yield from remove_items(code, [argument.node for argument in self._removed if argument.splat])

    def _new_items(self) -> tuple[dict[Argument, str], list[str]]:
        """The new text that goes before present arguments, and the items that go last."""
        order = self._new_order()
        by_position = [a for a in order if a.kind == "positional" or a in self._positional]
        sequence = [
            *order[: self._call.is_partial],
            *self._leading,
            *(a for a in by_position[self._call.is_partial :] if self._positional and a.kind == "positional"),
            *self._positional,
        ]
        before: dict[Argument, str] = {}
        pending: list[str] = []
        for item in [*sequence, *(argument for argument in order if argument not in sequence)]:
            if isinstance(item, str):
                pending.append(item)
            else:
                before[item], pending = "".join(f"{value}, " for value in pending), []
        return before, [*pending, *(f"{keyword}={value}" for keyword, value in self._added)]

    def _value(self, argument: Argument) -> str:
        value = self._values.get(argument, source_of(argument.value))
        is_walrus = argument.value.type == "named_expression" and argument not in self._values
        return f"({value})" if is_walrus and self._keywords.get(argument) else value

    def _rewritten(self, argument: Argument) -> str:
        if argument not in self._keywords and argument not in self._values:
            return source_of(argument.node)
        keyword = self._keywords.get(argument, argument.keyword)
        return f"{keyword}={self._value(argument)}" if keyword else self._value(argument)

    def _in_place(self, argument: Argument, before: str) -> Iterator[Edit]:
        """The value is left out of the edits where it can be, so that fixes inside it apply at once."""
        start, keyword = argument.node.start_byte, self._keywords.get(argument)
        if argument.keyword and keyword:
            yield Edit(*_name_span(argument.label), before + keyword)
        elif argument.keyword and keyword is not None:
            comments = [child for child in argument.node.children if child.type == "comment"]
            yield Edit(start, (comments[0] if comments else argument.value).start_byte, before)
        elif before or keyword:
            yield Edit(start, start, f"{before}{keyword}=" if keyword else before)
        if (value := self._value(argument)) != source_of(argument.value):
            yield Edit(*argument.value.byte_range, value)


def _name_span(label: Node) -> tuple[int, int]:
    strings = [string_span(string) for string in descendants(label, "string")]
    return (strings and strings[0]) or label.byte_range
