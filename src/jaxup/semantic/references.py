"""What an expression stands for: the imports, aliases and re-exports behind it."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from jaxup.catalog.lookup import Name, lookup
from jaxup.catalog.reach import EVERYWHERE, Reach, elsewhere
from jaxup.semantic.bindings import Binding
from jaxup.semantic.execution import when
from jaxup.source.syntax import ancestors, arguments, children, field, last_word, string_value, text

if TYPE_CHECKING:
    from jaxup.semantic.imports import Import
    from jaxup.semantic.module import SemanticModel

MODULE_IMPORTERS = frozenset({"importlib.import_module", "pytest.importorskip"})


class Reference(NamedTuple):
    """`from module import member`, or `import module`, and then attributes. Built-ins are in `builtins`."""

    module: str
    member: str | None = None
    attributes: tuple[str, ...] = ()
    starred: bool = False
    reach: Reach = EVERYWHERE
    """The releases on which the expression has this meaning."""

    @staticmethod
    def bound_by(item: Import) -> Reference:
        return Reference(item.bound_module, item.member)

    @staticmethod
    def imported_by(item: Import) -> Reference:
        return Reference(item.module, None if item.member == "*" else item.member)

    @property
    def dotted(self) -> str:
        start = f"{self.module}.{self.member}" if self.member else self.module
        return ".".join((start, *self.attributes)) if self.attributes else start

    def name(self) -> Name | None:
        return lookup(self.module, self.member, self.attributes, self.starred)

    def then(self, *attributes: str) -> Reference:
        return Reference(self.module, self.member, self.attributes + attributes, self.starred, self.reach)

    def within(self, reach: Reach) -> Reference:
        return self if reach == EVERYWHERE else self._replace(reach=self.reach & reach)


class Resolution(NamedTuple):
    references: tuple[Reference, ...]
    certain: bool
    """Whether the release alone decides what it is; if not, it may also be something that isn't listed."""

    def then(self, attribute: str) -> Resolution:
        return Resolution(tuple(reference.then(attribute) for reference in self.references), self.certain)


UNKNOWN = Resolution((), False)
_NONE = Resolution((), True)


def _either(options: list[tuple[Resolution, Reach]]) -> Resolution:
    references: dict[Reference, Reach] = {}
    for meaning, reach in options:
        for reference in meaning.references:
            plain = reference._replace(reach=EVERYWHERE)
            references[plain] = references.get(plain, 0) | (reference.reach & reach)
    packages = {reference.module.partition(".")[0] for reference in references}
    unguarded = {reference.dotted for reference, reach in references.items() if reach == EVERYWHERE}
    certain = all(meaning.certain for meaning, _ in options) and len(packages) <= 1 and len(unguarded) <= 1
    return Resolution(tuple(reference.within(reach) for reference, reach in references.items()), certain)


class Resolver:
    def __init__(self, module: SemanticModel) -> None:
        self._module = module
        self._chosen: dict[tuple[tuple[int, int], ...], Resolution] = {}
        self._bound: dict[tuple[int, int], Resolution] = {}

    def meaning(self, node: Node, place: Node | None = None) -> Resolution:
        """`place` is the string that holds the node, for an expression parsed out of an annotation."""
        kind = node.type
        if kind == "identifier":
            return self.of_name(text(node), ancestors(place or node))
        if kind in ("attribute", "member_type"):
            owner, attribute = children(node)
            return self.attribute(self.meaning(owner, place), text(attribute))
        if kind in ("parenthesized_expression", "type", "list_splat"):
            return self.meaning(children(node)[0], place)
        if kind == "none":
            return _NONE
        if place is not None:
            return UNKNOWN
        if kind == "call":
            return self._of_call(node)
        if kind == "conditional_expression":
            first, condition, second = children(node)
            true, false = self._module.conditions.truth(condition)
            return _either([(self.meaning(first), true), (self.meaning(second), false)])
        if kind == "boolean_operator" and text(field(node, "operator")) == "or":
            first, second = field(node, "left"), field(node, "right")
            true, false = self._module.conditions.truth(first)
            return _either([(self.meaning(first), true), (self.meaning(second), false)])
        return UNKNOWN

    def dotted(self, node: Node) -> str | None:
        """The one name that an expression stands for, such as `functools.partial` or `builtins.zip`."""
        names = {reference.dotted for reference in self.meaning(node).references}
        return names.pop() if len(names) == 1 else None

    def attribute(self, owner: Resolution, attribute: str) -> Resolution:
        return self._through_project(owner.then(attribute))

    def of_name(self, name: str, nodes: list[Node]) -> Resolution:
        bindings = self.live_bindings(name, nodes)
        return self._of_bindings(bindings) if bindings else self._unbound(name)

    def of_global(self, name: str) -> Resolution:
        """What another module gets when it imports the name from this one."""
        bindings = self._at_run_time(self._module.scopes.final(name))
        return self._of_bindings(bindings) if bindings else self._starred(name) or UNKNOWN

    def bindings_of(self, node: Node) -> list[Binding]:
        """Those in force for a variable where it stands. Any other expression has none."""
        return self.live_bindings(text(node), ancestors(node)) if node.type == "identifier" else []

    def live_bindings(self, name: str, nodes: list[Node]) -> list[Binding]:
        bindings = self._module.scopes.reaching(name, nodes)
        return self._at_run_time(bindings) if len(bindings) > 1 else bindings

    def _at_run_time(self, bindings: list[Binding]) -> list[Binding]:
        return [binding for binding in bindings if when(self._module, binding.node) != "never"] or bindings

    def reaches(self, bindings: list[Binding]) -> list[Reach]:
        """Where each binding is the one in force. One that a release guard selects hides those before it."""
        remaining, reaches = EVERYWHERE, []
        for binding in reversed(bindings):
            reach = self._module.guards.after(binding.node)
            reaches.append(reach & remaining)
            remaining &= elsewhere(reach)
        return reaches[::-1]

    def _of_bindings(self, bindings: list[Binding]) -> Resolution:
        key = tuple([binding.span for binding in bindings])
        if key not in self._chosen:
            self._chosen[key] = self._choose(bindings)
        return self._chosen[key]

    def _choose(self, bindings: list[Binding]) -> Resolution:
        meanings = [self.of_binding(binding) for binding in bindings]
        if not any(meaning.references for meaning in meanings):
            return UNKNOWN
        reaches = self.reaches(bindings)
        return meanings[0] if reaches == [EVERYWHERE] else _either(list(zip(meanings, reaches, strict=True)))

    def of_binding(self, binding: Binding) -> Resolution:
        if binding.span not in self._bound:
            self._bound[binding.span] = UNKNOWN  # What `a = a` in a loop sees.
            if binding.imported:
                meaning = self._through_project(Resolution((Reference.bound_by(binding.imported),), True))
            else:
                meaning = UNKNOWN if binding.value is None else self.meaning(binding.value)
            self._bound[binding.span] = meaning
        return self._bound[binding.span]

    def _unbound(self, name: str) -> Resolution:
        if starred := self._starred(name):
            return starred
        if implied := self._module.implied.get(name):
            return Resolution((implied,), True)
        return Resolution((Reference("builtins", name),), True) if hasattr(builtins, name) else UNKNOWN

    def _starred(self, name: str) -> Resolution | None:
        """The last star import that is known to offer the name supplies it."""
        stars = [binding.imported for binding in self._module.scopes.imports_of("*") if binding.imported]
        foreign = False
        for item in reversed(stars):
            reference = Reference(item.module, name, (), True)
            known = reference.name()
            if known is None:
                meaning = self._through_project(Resolution((reference._replace(starred=False),), True))
                if meaning.references and meaning.references[0].module != item.module:
                    return meaning
                foreign = True
            elif known.exists:
                # Where it is missing, a built-in or another star import may stand in.
                stand_in = len(stars) > 1 or hasattr(builtins, name)
                return UNKNOWN if foreign or (stand_in and known.missing) else Resolution((reference,), True)
        return None

    def _of_call(self, call: Node) -> Resolution:
        function, given = field(call, "function"), arguments(call)
        if last_word(function) == "getattr" and len(given) > 1 and (attribute := string_value(given[1])):
            meaning = self.attribute(self.meaning(given[0]), attribute)
            if len(given) == 2:
                return meaning
            present, absent = self._module.conditions.presence(meaning)
            return _either([(meaning, present), (self.meaning(given[2]), absent)])
        if given and (module := string_value(given[0])) and self.dotted(function) in MODULE_IMPORTERS:
            return Resolution((Reference(module),), True)
        return UNKNOWN

    def _through_project(self, meaning: Resolution) -> Resolution:
        """Replaces each name of the project's own that is a library's by what it re-exports."""
        imported = self._module.imported
        if not (imported.project_names or imported.project_modules):
            return meaning
        options = []
        for reference in meaning.references:
            behind = self._module.project.reexported(self._module.path, reference)
            options.append((behind or Resolution((reference,), meaning.certain), reference.reach, behind))
        if not any(behind for _, _, behind in options):
            return meaning
        merged = _either([(option, reach) for option, reach, _ in options])
        return Resolution(merged.references, merged.certain and meaning.certain)
