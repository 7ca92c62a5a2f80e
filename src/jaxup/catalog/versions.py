"""The order of versions."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from packaging.version import Version


@cache
def version_key(version: str) -> Version:
    """A sort key. Text that isn't PEP 440, as users' files may hold, counts as its leading numbers."""
    from packaging.version import InvalidVersion, Version

    try:
        return Version(version)
    except InvalidVersion:
        numbers = re.match(r"[0-9]+(\.[0-9]+)*", version)
        return Version(numbers[0] if numbers else "0")
