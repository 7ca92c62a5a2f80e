"""Splitting a tree into parts of the same shape, and joining them again."""

from collections.abc import Sequence
from typing import Any, Final, NoReturn, final

import jax

from jaxup.tree._cycles import raise_for_cycles
from jaxup.tree._filters import Where, parse
from jaxup.tree._flatten import flatten_alike, flatten_by_walk, flatten_quickly, note_leaf
from jaxup.tree._nodes import open_node
from jaxup.tree._selection import Selection
from jaxup.tree._shallow import flatten_shallow
from jaxup.tree._text import describe, describe_static, format_path
from jaxup.tree._walk import Place, TreeError, Visit, walk


@final
class Hole:
    """Marks what went to another part. Like None it is a node with no leaves, so `jit` and `grad` pass it."""

    __module__ = "jaxup.tree"  # the name that pickles store

    def __repr__(self) -> str:
        return "HOLE"

    def __reduce__(self) -> str:
        return "HOLE"  # a copy or a pickle gives this same object


HOLE: Final = Hole()
jax.tree_util.register_pytree_node(Hole, lambda _: ((), None), lambda *_: HOLE)


def partition(tree: Any, *wheres: Where) -> tuple[Any, ...]:
    """Split `tree` into one part for each filter, and a last part for the remainder.

    A value goes to the first filter that matches it, and the other parts have `HOLE` in its place. A node
    that a type matches goes to one part whole.
    """
    filters = [parse(where) for where in wheres]
    flat = flatten_quickly(tree, filters)
    if flat is None:
        places, takers, _, unflatten = flatten_by_walk(tree, Selection(filters))
        rows = [(place.value, _gap(place), taker) for place, taker in zip(places, takers, strict=True)]
        return tuple(
            unflatten([value if taker == part else gap for value, gap, taker in rows])
            for part in (*range(len(filters)), None)
        )
    remainder, treedef, _ = flat
    parts = []
    for each in filters:
        test, taken = each.test, [HOLE] * len(remainder)
        try:
            for index, value in enumerate(remainder):
                if value is not HOLE and test(value):
                    taken[index] = value
                    remainder[index] = HOLE
        except Exception as error:
            note_leaf(error, tree, filters, index)
            raise
        parts.append(treedef.unflatten(taken))
    parts.append(treedef.unflatten(remainder))
    return tuple(parts)


def _gap(place: Place) -> Any:
    """What the other parts hold in a value's place.

    A node may unpack a child when it is rebuilt, as `Partial` does its arguments. That child keeps its outer
    shape, and the holes go inside.
    """
    node = open_node(place.value)
    if node is None or place.parent is None or type(place.parent.value) in (dict, list, tuple):
        return HOLE
    parent = open_node(place.parent.value)
    assert parent is not None
    try:
        parent.rebuild(
            [
                HOLE if key == place.key else child
                for key, child in zip(parent.keys, parent.values, strict=True)
            ]
        )
    except Exception:
        return node.rebuild([HOLE] * len(node.keys))
    return HOLE


def combine(*parts: Any) -> Any:
    """Join the parts of a `partition`, in any order. A place that no part fills stays `HOLE`.

    Raises `ValueError` if two parts fill the same place, or differ in structure.
    """
    if not parts:
        raise TypeError("combine needs at least one part. Write combine(*partition(tree, where)).")
    flat = flatten_shallow(parts[0], _is_hole)
    if flat is not None and (columns := flatten_alike(parts[1:], _is_hole, flat[1])) is not None:
        rows = zip(flat[0], *columns, strict=True)
        filled = [[value for value in row if value is not HOLE] or [HOLE] for row in rows]
        if all(len(values) == 1 for values in filled):
            return flat[1].unflatten([value for (value,) in filled])
    for part in parts:
        raise_for_cycles(part)
    return walk(Place(parts), _join)


def _is_hole(value: object) -> bool:
    return value is HOLE


def _join(place: Place) -> Visit[Any]:
    """Join what each part holds at one place."""
    filled = {index: value for index, value in enumerate(place.value) if value is not HOLE}
    if len(filled) < 2:
        return next(iter(filled.values()), HOLE)
    first, *others = filled
    node = open_node(filled[first])
    if node is None:
        _refuse_conflict(place, first, others[0])
    columns: list[Sequence[Any]] = [[HOLE] * len(node.keys)] * len(place.value)
    columns[first] = node.values
    for index in others:
        other = open_node(filled[index])
        if other is None or not node.has_structure_of(other):
            _refuse_conflict(place, first, index)
        columns[index] = other.values
    joined = []
    for key, *values in zip(node.keys, *columns, strict=True):
        joined.append((yield Place(values, None, place, key)))
    return node.rebuild(joined)


def _refuse_conflict(place: Place, *indices: int) -> NoReturn:
    def holding(index: int) -> str:
        node = open_node(value := place.value[index])
        return f"parts[{index}] has {describe(value) if node is None else describe_static(node)}"

    raise TreeError(
        f"The parts conflict at {format_path(place.path)}: {' and '.join(map(holding, indices))}. Only one "
        "part may fill a place, and the others hold HOLE there, as in combine(*partition(tree, where))."
    )
