"""A hash of what a claim says, which stays the same when classes are renamed or files are moved.

Run as a script, this prints the fingerprints of the claims in the module that its argument names. That is how
another revision's claims are hashed by the same code as this one's.
"""

from __future__ import annotations

import hashlib
import sys
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tools.proofs.claims import Claim


def fingerprint(claim: Claim) -> str:
    """Hash the scripts, releases and errors, and the table's entry if `fix` rewrites the example."""
    library = claim.library
    releases = library.name, library.names(claim.works)[-1:], library.names(claim.changed)[:1]
    scripts = claim.example, claim.way_back, claim.alternatives, claim.errors
    flags = claim.fixable, claim.isolated, claim.is_reported
    entry = _values(claim.entry) if claim.fixable else None
    return hashlib.sha256(repr((releases, scripts, flags, entry)).encode()).hexdigest()[:16]


def _values(data: object) -> object:
    """The plain data in an entry, without empty fields and the names of classes and fields."""
    if isinstance(data, dict):
        return _values(list(data.items()))
    if isinstance(data, tuple | list):
        return [_values(item) for item in data if item not in ("", (), None)]
    return data if isinstance(data, str | int | float) else None


if __name__ == "__main__":
    print(*map(fingerprint, import_module(sys.argv[1]).all_claims()))
