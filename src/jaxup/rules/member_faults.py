"""What is wrong with one use of a method or an attribute."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from jaxup.catalog import classes, release_sets
from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import union
from jaxup.catalog.members import DISTINCTIVE, History, history
from jaxup.catalog.parameters import parameters
from jaxup.catalog.reach import Reach, releases_in
from jaxup.fixes.argument_editor import ArgumentEditor
from jaxup.fixes.members import SAME_MODEL, member_remedy, model_of
from jaxup.fixes.plan import Declined, Remedy, assuming
from jaxup.rules.rule import Diagnostic
from jaxup.semantic.calls import Bound, Call, bind, read_call
from jaxup.semantic.execution import when
from jaxup.semantic.inferred_types import NO_VALUE, InferredType
from jaxup.semantic.shapes import value_of
from jaxup.source.syntax import (
    ancestors,
    arguments,
    call_of,
    field,
    is_assigned_to,
    is_field,
    one_line,
    outer,
    text,
)

if TYPE_CHECKING:
    from jaxup.semantic.module import SemanticModel


def problem_at(module: SemanticModel, offset: int, target: Reach) -> Diagnostic | None:
    if module.outline.regions.at(offset) != "code":
        return None
    label = module.outline.node_at(offset)
    node = label.parent
    if node is None or node.type != "attribute" or not is_field(label, node, "attribute"):
        return None
    name, call = text(label), call_of(node)
    owner = _owner(module, node, name, call)
    member = owner and history(owner.cls, name, call is not None)
    if owner is None or member is None or module.is_part_of(member.library):
        return None
    return _Judge(module, node, owner, member, target).problem(call)


def _owner(module: SemanticModel, node: Node, name: str, call: Node | None) -> InferredType | None:
    """The class to judge the member by, if there is one."""
    if any((known := each.name()) and not known.rest for each in module.resolver.meaning(node).references):
        return None  # The rules for names judge what a module holds.
    found = module.inference.of(field(node, "object"))
    if found and found.cls == classes.STATE_ITEM:
        found = found.then(classes.VARIABLE)
    if found and found.own and _defines(found.own[0].code, name, b":| = "):
        return None
    if (found is None or found.cls == classes.OPTIMIZER) and _may_keep_its_model(module, node):
        return None
    if found and found.certain:
        return found if found.cls and found != NO_VALUE else None
    cls = DISTINCTIVE.get(name)
    if cls is None or (found and found.cls != cls) or _defines(module.code, name, b":"):
        return None
    if found is None and not _looks_like(module, cls, node, call):
        return None
    return InferredType(cls, certain=False)


def _may_keep_its_model(module: SemanticModel, node: Node) -> bool:
    """`nnx.ModelAndOptimizer` is a subclass with the old members, so an annotation doesn't rule it out."""
    if text(field(node, "attribute")) not in ("model", "update") or b"ModelAndOptimizer" not in module.code:
        return False
    made = value_of(module, field(node, "object"))
    return made.type != "call" or module.resolver.dotted(field(made, "function")) != classes.OPTIMIZER


def _defines(code: bytes, name: str, field_sign: bytes) -> bool:
    word = name.encode()
    patterns = rb"def %b\(" % word, rb"self\.%b *(?::|=[^=])" % word, rb"\n +%b(?:%b)" % (word, field_sign)
    return any(re.search(pattern, code) for pattern in patterns)


def _looks_like(module: SemanticModel, cls: str, node: Node, call: Node | None) -> bool:
    """Whether an object of unknown class is used as only this class would be."""
    if cls == classes.OPTIMIZER:
        # The result of an Optax update is never dropped.
        is_statement = call is not None and outer(call)[1].type in ("expression_statement", "block", "module")
        return is_statement and b"nnx" in module.code and "opt" in text(node).lower()
    if text(field(node, "attribute")) == "device":
        return call is not None and not arguments(call)
    return cls != classes.INDEXED


class _Judge:
    def __init__(
        self, module: SemanticModel, node: Node, owner: InferredType, member: History, target: Reach
    ) -> None:
        self._module, self._node, self._target = module, node, target
        self._owner, self._member = owner, member
        self._library = member.library
        self._written = one_line(field(node, "object"))
        self._assumes = "" if owner.certain else f"`{self._written}` is a `{member.cls.partition('.at[')[0]}`"

    def _reached(self, releases: Releases) -> Releases:
        if not releases & releases_in(self._target, self._library):
            return 0
        return releases & releases_in(self._module.guards.reach(self._node) & self._target, self._library)

    def problem(self, call: Node | None) -> Diagnostic | None:
        member, library = self._member, self._library
        is_written = member.written is not None
        if not is_written and is_assigned_to(outer(self._node)[0]):
            return None
        subject = f"`{member.symbol}{'()' if call and member.written and member.written.is_method else ''}`"
        # A subclass may have got the member from elsewhere before the library had it.
        too_new = 0 if self._owner.own or not self._owner.certain else member.too_new
        if failing := self._reached(member.gone | too_new):
            absent = release_sets.overlapping(member.gone | too_new, failing)
            if self._is_probed():
                return None
            if not failing & member.gone:
                first = release_sets.version(
                    library, release_sets.oldest(library.ran & release_sets.after(absent))
                )
                message = f"{subject} needs {library.name}>={first}"
                return self._report(message, failing, Declined("", first))
            gone = release_sets.overlapping(absent, library.newest)
            told = release_sets.absence(library, gone=gone, holes=0 if gone else absent)
            return self._report(f"{subject} {told}", failing, self._remedy())
        if warning := self._reached(member.warns):
            since = release_sets.describe(library, release_sets.overlapping(member.warns, warning))
            return (
                None
                if self._is_probed()
                else self._report(f"{subject} is deprecated {since}", 0, self._remedy())
            )
        return self._of_call(read_call(self._module, call)) if call and len(member.signatures) > 1 else None

    def _remedy(self) -> Remedy | None:
        return member_remedy(self._module, self._node, self._member, self._target, self._assumes)

    def _is_probed(self) -> bool:
        """Whether the code asks if the object has the member, or stands ready for its absence."""
        module, name = self._module, self._member.name.encode()
        asked = re.compile(rb"""(?:has|get)attr\([^\n]*["']%b["']|callable\([\w.]+\.%b\)""" % (name, name))
        start = module.outline.top_level_span(self._node.start_byte)[0]
        statement = next(
            each for each in ancestors(self._node) if each.type.endswith(("statement", "module"))
        )
        if asked.search(module.code, start, statement.end_byte):
            return True
        return module.guards.catches(self._node, "AttributeError") or any(
            each.type == "except_clause" and b"AttributeError" in (each.text or b"").partition(b":")[0]
            for each in ancestors(self._node)
        )

    def _of_call(self, call: Call) -> Diagnostic | None:
        member, library = self._member, self._library
        bounds = {signature: bind(call.arguments, parameters(signature)) for signature in member.signatures}
        if not member.method:
            # What a measured signature says of positions is not reliable: it may be a wrapper's.
            bounds = {each: bound for each, bound in bounds.items() if bound.fits or bound.unexpected}
        rejecting = union(member.signatures[each] for each, bound in bounds.items() if not bound.fits)
        fitting = [each for each, bound in bounds.items() if bound.fits]
        if not rejecting or not fitting or self._module.guards.catches(self._node, "TypeError"):
            return None
        failing = self._reached(rejecting)
        warns = (
            library.since(member.method.warns) & ~rejecting if member.method and member.method.warns else 0
        )
        is_old_form = bool(rejecting & library.newest)
        if not failing and not (is_old_form and self._reached(warns)):
            return None
        at = release_sets.newest(failing or rejecting)
        bound = next(bounds[each] for each in bounds if member.signatures[each] & at)
        stretch = release_sets.describe(
            library, release_sets.overlapping(rejecting, at) if failing else warns
        )
        message = f"`{member.symbol}` {_fault(bound, raises=bool(failing))} {stretch}"
        if not is_old_form:
            return self._report(
                message,
                failing,
                Declined("", release_sets.version(library, release_sets.next_after(rejecting))),
            )
        return self._report(message, failing, self._call_remedy(call, bound, bounds[fitting[0]], rejecting))

    def _call_remedy(self, call: Call, bound: Bound, old: Bound, rejecting: Releases) -> Remedy | None:
        method, editor = self._member.method, ArgumentEditor(self._module, call)
        if method is None:
            return None
        if bound.missing:
            model = model_of(self._module, field(self._node, "object"))
            if self._reached(self._library.all & ~rejecting):
                return Declined(
                    method.advice, release_sets.version(self._library, release_sets.oldest(rejecting))
                )
            if model is None:
                return Declined(method.advice)
            editor.prepend(model)
            if keyword := call.keyword("grads"):
                editor.make_positional(keyword)
            assumes = assuming(self._assumes, SAME_MODEL.format(model))
            return editor.plan(f"pass `{model}` first", assumes)
        if dropped := old.given.get(method.without_effect):
            if dropped.keyword or dropped == call.arguments[-1]:
                editor.remove(dropped)
                return editor.plan(f"leave out `{method.without_effect}`, which has no effect", self._assumes)
            return None
        for name, argument in old.given.items():
            if argument in bound.surplus:
                editor.rename(argument, name)
        return editor.plan("pass its options by keyword", self._assumes)

    def _report(self, message: str, failing: Releases, remedy: Remedy | None) -> Diagnostic | None:
        certain, timing = self._owner.certain, when(self._module, self._node)
        if not certain and not failing:
            return None
        return Diagnostic(
            "attribute" if failing else "deprecated",
            "error" if failing and certain and timing != "never" else "warning",
            field(self._node, "attribute").byte_range,
            self._library,
            self._member.symbol,
            message if certain else f"if {self._assumes}: {message}",
            failing,
            timing,
            remedy,
        )


def _fault(bound: Bound, *, raises: bool) -> str:
    verb = "rejects" if raises else "warns of"
    if bound.unexpected:
        return f"{verb} the keyword `{bound.unexpected[0].keyword}`"
    return "needs another argument" if bound.missing else f"{verb} options given by position"
