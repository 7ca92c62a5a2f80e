"""Random numbers, which changed for a whole project at once."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from functools import cache

from tree_sitter import Node

from jaxup import catalog
from jaxup.catalog.reach import Reach
from jaxup.fixes.plan import Declined
from jaxup.rules.behaviour.change import Behaviour
from jaxup.rules.behaviour.site import predates
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.control_flow import call_in
from jaxup.semantic.model import SemanticModel
from jaxup.semantic.shapes import is_literal
from jaxup.source.syntax import (
    ancestors,
    call_of,
    children,
    descendants,
    dotted_text,
    field,
    identifiers_in,
    is_field,
    last_word,
    outer,
    text,
)

_NO_DRAW = ("fold_in", "key_data", "key_impl", "wrap_key_data", "clone", "default_prng_impl")
_SEEDS = ("PRNGKey", "key")
_STATEMENTS_TO_AN_ASSERTION = 3


def _scan(module: SemanticModel, behaviour: Behaviour, target: Reach) -> Iterator[Diagnostic]:
    library = catalog.library(behaviour.library)

    def note(node: Node) -> Diagnostic:
        span, remedy = node.byte_range, Declined(behaviour.advice)
        return Diagnostic(
            "behaviour",
            "note",
            span,
            library,
            behaviour.symbol,
            behaviour.statement,
            0,
            "call",
            remedy,
            behaviour.name,
        )

    if setting := _setting_in(module):
        yield note(setting)._replace(settles_topic=True)
    elif "jax" in module.packages and not module.is_part_of(library):
        is_old = predates(module, behaviour, target)
        if is_old is None:
            places: Iterator[Node] = (
                call for call in _calls(module, draws=True) if _is_compared_with_record(call)
            )
        else:
            places = (
                itertools.chain(_calls(module, draws=True), _calls(module, draws=False))
                if is_old
                else iter(())
            )
        if first := next((call for call in places if _is_random(module, call)), None):
            yield note(field(first, "function"))


def _setting_in(module: SemanticModel) -> Node | None:
    """Where the code chooses the stream, through the option or its variable."""
    tree = module.tree
    words = *tree.words_like("threefry_partitionable"), *tree.words_like("THREEFRY_PARTITIONABLE")
    offsets = (
        offset for word in words for offset in tree.offsets(word) if tree.region_at(offset) != "comment"
    )
    return next(map(tree.node_at, offsets), None)


def _calls(module: SemanticModel, *, draws: bool) -> list[Node]:
    """The calls that are named like a function of `jax.random` that draws, or else that makes a key."""
    calls = []
    for word in _functions(draws) & module.tree.words:
        for label in module.tree.identifiers(word.decode()):
            holder = outer(label)[1]
            calls.append(call_of(holder if is_field(label, holder, "attribute") else label))
    return sorted(filter(None, calls), key=lambda call: call.start_byte)


@cache
def _functions(draws: bool) -> set[bytes]:
    entries = catalog.library("jax").children("jax.random").items()
    names = [name for name, entry in entries if "function" in entry.kind and name not in (*_NO_DRAW, *_SEEDS)]
    return {name.encode() for name in (names if draws else _SEEDS)}


def _is_random(module: SemanticModel, call: Node) -> bool:
    return (module.qualified_name(field(call, "function")) or "").startswith("jax.random.")


def _is_compared_with_record(draw: Node) -> bool:
    """Whether the draw's statement, or one of the next two, asserts that it equals written numbers."""
    statement = next(node for node in ancestors(draw) if node.type.endswith(("statement", "module")))
    assignment = children(statement)[0] if statement.type == "expression_statement" else statement
    variable = dotted_text(field(assignment, "left")) if assignment.type == "assignment" else ""
    for other in itertools.islice(_from_here_on(statement), _STATEMENTS_TO_AN_ASSERTION):
        call = call_in(other)
        if other.type == "assert_statement" or (
            call and last_word(field(call, "function")).startswith("assert")
        ):
            names = identifiers_in(other)
            if (other == statement or variable in names) and "shape" not in names and _holds_record(other):
                return True
    return False


def _from_here_on(statement: Node | None) -> Iterator[Node]:
    while statement is not None:
        if not statement.is_extra:
            yield statement
        statement = statement.next_named_sibling


def _holds_record(assertion: Node) -> bool:
    """A list of numbers, or one with three decimals."""
    for node in descendants(assertion, "list", "float"):
        if (
            re.search(r"\.\d{3}", text(node))
            if node.type == "float"
            else len(children(node)) > 1 and is_literal(node)
        ):
            return True
    return False


_DRAW = "draws = jax.random.randint(jax.random.PRNGKey(7), (4,), 0, 100)\nresult = draws"

CHANGES = (
    Behaviour(
        "random-stream",
        "jax.random",
        "0.5.0",
        "the same key gives other random numbers",
        'to keep the old ones, call `jax.config.update("jax_threefry_partitionable", False)`; '
        "setting it to `True` ends this note too",
        _DRAW,
        f"jax.config.update('jax_threefry_partitionable', False)\n{_DRAW}",
        check_module=_scan,
        in_every_file=True,
    ),
)
