"""What counts as a failure, for the commands that ask only on which releases code works."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jaxup.findings import Finding
    from jaxup.rules.rule import Diagnostic

RULES_THAT_ONLY_WARN = ("deprecated", "private", "not-imported", "legacy", "unused-suppression")
"""They give no failure, so such a command needn't run them."""


def is_failure(found: Finding | Diagnostic) -> bool:
    return found.severity == "error" and found.when != "never" and bool(found.fails_on)
