"""Finding the few uses that some rule cares about, by searching the text before anything is parsed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from jaxup.catalog.lookup import Name
from jaxup.semantic.aliases import Offers, Table, add, is_library
from jaxup.semantic.bindings import binding_at
from jaxup.semantic.imports import Import
from jaxup.semantic.module import SemanticModel
from jaxup.semantic.references import Reference
from jaxup.semantic.uses import Use
from jaxup.source.lexical import line_start
from jaxup.source.syntax import descendants, field

if TYPE_CHECKING:
    from jaxup.rules.rule import TextTest

_WORD = rb"(?<![\w.])[A-Za-z_]\w*"
_PROSE_AFTER = re.compile(rb"[ \t]+(?!(?:if|else|or|and|as|for)\b)[A-Za-z]")
_FIRST_ARGUMENT = rb"""\(\s*["'](\w+)"""
_PATCH = re.compile(rb"patch(?:\.\w+attr)?" + _FIRST_ARGUMENT)
_PASSES_VALUE_ON = frozenset(
    {"parenthesized_expression", "conditional_expression", "boolean_operator", "expression_list", "tuple"}
)


@lru_cache(maxsize=4096)
def _chains_from(alias: str) -> re.Pattern[bytes]:
    word = re.escape(alias.encode())
    # With the literal first, the search skips ahead to it, and doesn't try each byte.
    elsewhere = b"".join(
        rb"(?<!%b%b)" % (before, word) for before in (rb"\w", b"import ", rb"\nfrom ", b" as ")
    )
    return re.compile(word + elsewhere + rb"(?![\w\x80-\xff])((?:\.[\w\x80-\xff]+)*)")


def _any_module_use(code: bytes, end: int) -> bool:
    """A module that is passed on whole may be read under another name, or by `getattr`."""
    return not _PROSE_AFTER.match(code, end)


class Screen:
    """`watch` gives the tests for a name and its first written step; they come from the rules."""

    def __init__(self, watch: Callable[[Name, int], Sequence[TextTest]]) -> None:
        self._watch = watch
        self._chain_tests = cache(self._tests_of_chain)
        self._import_is_watched = cache(self._watches_import)
        self._is_worth_searching = cache(self._may_lead_somewhere)
        self._offered = cache(self._offered_and_watched)
        self._harmless: dict[object, set[bytes]] = {}

    def uses(self, module: SemanticModel) -> Iterator[Use]:
        """At least every use that a rule watches."""
        for statement in module.statements if module.imported.libraries else ():
            if self._import_is_watched(statement.imports):
                for binding in module.scopes.import_bindings(statement):
                    yield from module.finder.of_import(binding)
        pending = sorted({*self._sites(module), *_dotted_strings(module)}, reverse=True)
        seen = set(pending)
        strings = set()
        while pending:
            for use in module.finder.at(pending.pop()):
                if use.place.type == "string" and (use.span, use.reference) in strings:
                    continue
                strings.add((use.span, use.reference))
                yield use
                if use.name.is_module or self._watch(use.name, len(use.name.steps)):
                    fresh = set(_reads_of_alias(use)) - seen
                    seen |= fresh
                    pending += fresh

    def _watches_import(self, items: tuple[Import, ...]) -> bool:
        names = (Reference.imported_by(item).name() for item in items)
        return any(name and self._watch(name, 0) for name in names)

    def _tests_of_chain(self, references: tuple[Reference, ...], chain: bytes) -> tuple[TextTest, ...]:
        attributes = chain.decode().split(".")[1:]
        tests: list[TextTest] = []
        for reference in references:
            if name := reference.then(*attributes).name():
                unwritten = len(name.steps) + len(name.rest) - len(attributes) - reference.starred
                tests += self._watch(name, unwritten)
                tests += [_any_module_use] if name.is_module else []
        return tuple(dict.fromkeys(tests))

    def _may_lead_somewhere(self, references: tuple[Reference, ...]) -> bool:
        return bool(self._chain_tests(references, b"")) or any(
            (name := reference.name()) and name.symbol in name.library.classes for reference in references
        )

    def _offered_and_watched(self, offers: Offers, path: str) -> Table:
        return {name: found for name, found in offers.all_of(path).items() if self._is_worth_searching(found)}

    def _variables(self, module: SemanticModel) -> Table:
        code, offers = module.code, module.project.offers
        variables = dict(module.imported.libraries)
        for star in variables.pop("*", ()):
            for word in {word.decode() for word in re.findall(_WORD, code)}:
                reference = Reference(star.module, word, (), True)
                if (found := reference.name()) and found.exists:
                    add(variables, word, (reference,))
        for item, file in module.imported.project_names:
            if item.member == "*":
                for name, references in self._offered(offers, file).items():
                    add(variables, name, references)
            elif references := offers.named(file, item.member or ""):
                add(variables, item.name, references)
        for name, reference in module.implied.items():
            add(variables, name, (reference,))
        return variables

    def _sites(self, module: SemanticModel) -> Iterator[int]:
        code, variables = module.code, self._variables(module)
        members: Table = {}
        for _, file in module.imported.project_modules:
            for name, references in self._offered(module.project.offers, file).items():
                add(members, name, references)
        for word in variables.keys() | members.keys():
            as_variable, as_member = variables.get(word, ()), members.get(word, ())
            if not (as_member or self._is_worth_searching(as_variable)):
                continue
            pattern = _chains_from(word)
            harmless = self._harmless.setdefault((as_variable, as_member), set())
            suspects = set(pattern.findall(code)) - harmless
            harmless.update(
                [each for each in suspects if not self._chain_tests(as_variable + as_member, each)]
            )
            for chain in pattern.finditer(code) if not suspects <= harmless else ():
                if chain[1] in harmless:
                    continue
                start = chain.start()
                is_member = code[start - 1 : start] == b"."
                tests = self._chain_tests(as_member if is_member else as_variable, chain[1])
                passed = tests and [test for test in tests if test(code, chain.end())]
                if passed and is_member:
                    start = _holder_before(module, start)
                if (
                    passed
                    and start >= 0
                    and _may_be_use(module, start, only_a_module=passed == [_any_module_use])
                ):
                    yield start


def _dotted_strings(module: SemanticModel) -> Iterator[int]:
    """The strings that may be a library's name for `import_module` or `patch`, which needs no import."""
    code = module.code
    imports_by_name = module.imports_from("importlib") or (
        module.imports_from("pytest") and b"importorskip" in code
    )
    for string in re.finditer(_FIRST_ARGUMENT, code) if imports_by_name else _PATCH.finditer(code):
        if is_library(string[1].decode()) and module.outline.regions.at(string.start(1)) == "string":
            yield string.start(1)


def _holder_before(module: SemanticModel, member: int) -> int:
    """Where the chain starts that leads to a member, if it starts at a module of the project; else -1."""
    holder = re.search(rb"(\w+)[\w.]*\Z", module.code[max(member - 200, 0) : member])
    if holder and any(item.name.encode() == holder[1] for item, _ in module.imported.project_modules):
        return member - len(holder[0])
    return -1


def _may_be_use(module: SemanticModel, start: int, *, only_a_module: bool) -> bool:
    code = module.code
    before = code[line_start(code, start, 200) : start].lstrip()
    if before.startswith((b"import ", b"from ")) and b";" not in before:
        return False
    region = module.outline.regions.at(start)
    return region == "code" or (region == "string" and not only_a_module)


def _reads_of_alias(use: Use) -> Iterable[int]:
    """Where the variable is read to which a use is assigned."""
    node = use.node.parent
    if node is not None and node.type == "argument_list" and node.parent and node.parent.type == "call":
        node = node.parent.parent if field(node.parent, "function").text == b"getattr" else None
    while node is not None and node.type in _PASSES_VALUE_ON:
        node = node.parent
    while node is not None and node.type in ("assignment", "named_expression"):
        for target in descendants(node.named_children[0], "identifier"):
            if binding := binding_at(target):
                scopes = use.module.scopes
                yield from (
                    read.start_byte for read in scopes.identifiers(binding.name, scopes.home(binding))
                )
        node = node.parent
