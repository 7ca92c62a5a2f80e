"""The entries for keywords, required parameters and positions."""

from __future__ import annotations

from collections.abc import Iterator

from jaxup import catalog
from jaxup.catalog import release_sets
from jaxup.catalog.changes.call_kinds import CallChange, Keyword, Required
from jaxup.catalog.changes.call_tables import call_changes
from jaxup.catalog.lookup import lookup_dotted, union
from jaxup.catalog.signatures import Signatures, signatures
from jaxup.errors import JaxupError
from tools.proofs.claims import Claim


def claims() -> Iterator[Claim]:
    for library in catalog.libraries():
        for entry in call_changes(library.name):
            name = lookup_dotted(entry.function)
            callee = name and signatures(name)
            if not name or not callee:
                raise JaxupError(f"the catalog has no signature of {entry.function}")
            # A deprecated name warns once in a process, and its own proof must see that.
            yield from (
                claim._replace(isolated=bool(name.warns), subject=entry.function)
                for claim in _claims(entry, callee)
            )


def _claims(entry: CallChange, callee: Signatures) -> Iterator[Claim]:
    """One for the release that first warns, and one for the release that first fails."""
    if isinstance(entry, Keyword):
        about = f"{entry.old}="
        accepts = union(
            on for taken, on in callee.versions if entry.old in taken.keywords or taken.double_star
        )
    elif isinstance(entry, Required):
        about = f"no {entry.keyword}"
        accepts = union(
            on
            for taken, on in callee.versions
            if entry.keyword in taken.defaults or entry.keyword not in taken.names
        )
    else:
        about = f"over {entry.most} positions"
        accepts = union(
            on for taken, on in callee.versions if taken.star or len(taken.positional) > entry.most
        )
    accepts &= ~callee.since(entry.fails)
    # A keyword that only the function's predecessor took works until the function arrives.
    accepts = accepts or release_sets.before(callee.known)
    failing = callee.known & -release_sets.newest(accepts) & ~accepts
    warning = accepts & callee.warning_releases(entry)
    fixable = not (isinstance(entry, Keyword) and entry.advice and not entry.new)
    name, library = f"{entry.function}({about})", callee.library
    quiet = accepts & release_sets.before(warning)
    if warning and (quiet & library.ran or not failing):
        yield Claim(f"{name} warns", entry, library, entry.example, quiet, warning, fixable)
    if failing:
        yield Claim(name, entry, library, entry.example, accepts, failing, fixable)
