"""What depends on an import: the code that reads its name, and other files that take the name."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from jaxup.semantic.bindings import MODULE, Binding, is_read
from jaxup.semantic.uses import Use
from jaxup.source.lexical import line_end, line_start, occurrences
from jaxup.source.syntax import ancestors, descendants, string_value

if TYPE_CHECKING:
    from tree_sitter import Node

    from jaxup.semantic.module import SemanticModel

_KEPT_ON_PURPOSE = rb"(?i)#.*(?:noqa(?!:)|F401|unused-import|reportUnusedImport)"
_DOCTEST_OR_TYPE_COMMENT = rb"^\s*(?:>>>|\.\.\.) |# *type:"


def readers(module: SemanticModel, binding: Binding) -> Iterator[tuple[int, Node]]:
    """The offset of each read that may see the binding, with its identifier or string annotation."""
    name = binding.name
    for offset in occurrences(module.code, name.encode(), *module.scopes.extent(binding.scope)):
        if module.code[offset - 1 : offset] == b"." or module.outline.regions.at(offset) in (
            "comment",
            "long string",
        ):
            continue
        node = module.outline.node_at(offset)
        if node.type == "string_content" and node.parent is not None:
            node = node.parent
            if not module.finder.is_annotation(node):
                continue
        elif node.type != "identifier" or not is_read(node):
            continue
        if any(live.span == binding.span for live in module.scopes.reaching(name, ancestors(node))):
            yield offset, node


def dependents(module: SemanticModel, binding: Binding) -> list[Use]:
    """The uses that go through an import. For `import a.b`, those that start with `a.b`."""
    item = binding.imported
    assert item is not None
    if item.bound_module == item.module:
        found = readers(module, binding)
    else:
        found = (pair for other in module.scopes.imports_of(item.name) for pair in readers(module, other))
    uses = {
        (use.span, use.reference): use
        for offset, _ in found
        for use in module.finder.at(offset)
        if use.form == "expression" and use.root == binding.name
    }
    return [
        use
        for use in uses.values()
        if item.bound_module == item.module or f"{use.reference.dotted}.".startswith(f"{item.module}.")
    ]


def is_exported(module: SemanticModel, binding: Binding) -> bool:
    """Whether the name may be wanted for more than this file's own code."""
    item = binding.imported
    if item is None:
        return True
    statement = module.code[binding.node.start_byte : line_end(module.code, binding.node.end_byte)]
    if _is_mentioned(module, binding.name):
        return True
    if binding.scope.is_class:
        return True
    if binding.scope != MODULE or not module.is_importable:
        return False
    return (
        is_explicit_reexport(binding)
        or bool(re.search(_KEPT_ON_PURPOSE, statement))
        or (
            os.path.basename(module.path).startswith("__init__.")
            and item.name != item.module.partition(".")[0]
        )
        or bool(module.project.takers and module.project.takers.takes(module.path, binding.name))
    )


def is_explicit_reexport(binding: Binding) -> bool:
    item = binding.imported
    return item is not None and item.alias is not None and item.alias == (item.member or item.module)


@lru_cache(maxsize=4)
def _is_mentioned(module: SemanticModel, name: str) -> bool:
    """In `__all__`, a doctest, a type comment or a broken cell, or as text for `eval` or `globals()`."""
    code = module.code
    dynamic = any(any(occurrences(code, word)) for word in (b"eval", b"exec", b"globals"))
    imported_in_doctest = (
        re.search(rb">>> .*\bimport\b.*\b" + name.encode() + rb"\b", code) if b">>>" in code else None
    )
    for offset in occurrences(code, name.encode()):
        region = module.outline.regions.at(offset)
        if code[offset - 1 : offset] == b".":
            continue
        if region == "code":
            # A fragment that doesn't parse reads as a comment.
            if not module.is_importable and module.outline.node_at(offset).type == "comment":
                return True
        elif region == "string":
            if dynamic or (b"__all__" in code and _is_listed(module, offset, name)):
                return True
        elif (
            re.search(_DOCTEST_OR_TYPE_COMMENT, code[line_start(code, offset) : offset])
            and not imported_in_doctest
        ):
            return True
    return False


def _is_listed(module: SemanticModel, offset: int, name: str) -> bool:
    string = module.outline.node_at(offset).parent
    return (
        string is not None and string_value(string) == name and not any(descendants(string, "interpolation"))
    )
