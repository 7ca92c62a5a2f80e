"""What depends on an import: the code that reads its name, and other files that take the name."""

from __future__ import annotations

import os
import re

from jaxup.semantic.bindings import Binding
from jaxup.semantic.dataflow import read_offsets
from jaxup.semantic.memo import memoized
from jaxup.semantic.model import SemanticModel
from jaxup.semantic.use_finder import uses_at
from jaxup.semantic.uses import Use
from jaxup.source.lexical import line_end, line_start
from jaxup.source.syntax import is_docstring

_KEPT_ON_PURPOSE = rb"(?i)#.*(?:noqa(?!:)|F401|unused-import|reportUnusedImport)"
_DOCTEST_OR_TYPE_COMMENT = rb"^\s*(?:>>>|\.\.\.) |# *type:"


def dependents(module: SemanticModel, binding: Binding) -> list[Use]:
    """The uses that go through an import. For `import a.b`, those that start with `a.b`."""
    item = binding.item
    binds_package = item.bound_module != item.module
    sharing = module.symbols.imports_of(item.name) if binds_package else [binding]
    uses = {
        (use.span, use.reference): use
        for other in sharing
        for offset, _ in read_offsets(module, other)
        for use in uses_at(module, offset)
        if use.form == "expression" and use.root == binding.name
    }
    return [
        use
        for use in uses.values()
        if not binds_package or f"{use.reference.dotted}.".startswith(f"{item.module}.")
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
    if not binding.scope.is_module or not module.is_importable:
        return False
    return (
        is_explicit_reexport(binding)
        or bool(re.search(_KEPT_ON_PURPOSE, statement))
        or (
            os.path.basename(module.path).startswith("__init__.")
            and item.name != item.module.partition(".")[0]
        )
        or module.is_imported_elsewhere(binding.name)
    )


def is_explicit_reexport(binding: Binding) -> bool:
    item = binding.imported
    return item is not None and item.alias is not None and item.alias == (item.member or item.module)


@memoized()
def _is_mentioned(module: SemanticModel, name: str) -> bool:
    """In `__all__`, a doctest, a type comment or a broken cell, or as text for `eval` or `globals()`."""
    code, tree = module.code, module.tree
    is_dynamic = tree.has_identifier("eval", "exec", "globals")
    if tree.has_identifier("__all__") and any(tree.strings(name)):
        return True
    is_imported_in_doctest = b">>>" in code and re.search(rb">>> .*\bimport\b.*\b%b\b" % name.encode(), code)
    for offset in tree.offsets(name):
        region = tree.region_at(offset)
        if region == "code" or code[offset - 1 : offset] == b".":
            continue
        holder = tree.node_at(offset)
        if region == "comment" and code[holder.start_byte] != ord("#"):
            return True  # A cell that doesn't parse reads as a comment.
        if re.search(_DOCTEST_OR_TYPE_COMMENT, code[line_start(code, offset) : offset]):
            if not is_imported_in_doctest:
                return True
        elif is_dynamic and region == "string" and holder.parent and not is_docstring(holder.parent):
            return True
    return False
