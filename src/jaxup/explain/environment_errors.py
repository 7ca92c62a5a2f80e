"""Errors that come from packages which don't fit each other, and not from anybody's code."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from jaxup import catalog
from jaxup.catalog import release_sets
from jaxup.catalog.facts import Releases
from jaxup.catalog.lookup import Name
from jaxup.catalog.profiles.jax import UNDECLARED_CAPS
from jaxup.explain.causes import Diagnosis
from jaxup.explain.log_entry import LogEntry, library_of

if TYPE_CHECKING:
    from jaxup.catalog import Library

_VERSION = r"(\d+(?:\.\d+)+)"
_JAXLIB_TOO_NEW = re.compile(rf"jaxlib version {_VERSION}\S* is newer than .* jax version {_VERSION}")
_JAXLIB_TOO_OLD = re.compile(rf"jaxlib is version {_VERSION}.* jax requires \D*{_VERSION}")
_PLUGIN = re.compile(
    rf"JAX plugin (\w+) version {_VERSION}\S* is installed, but .* jaxlib version {_VERSION}"
)
_NUMPY_BINARY = re.compile(r"_(?:ARRAY|UFUNC)_API not found|numpy\.core\.\w+ failed to import")
_NUMPY_2_DTYPE = re.compile(r"Unknown NumPy dtype dtype\(.* itemsize 0")
_MISSING = re.compile(
    r"module '(?P<module>[\w.]+)' has no attribute '(?P<attribute>\w+)'"
    r"|cannot import name '(?P<name>\w+)' from '(?P<source>[\w.]+)'"
    r"|No module named '(?P<whole>\w+\.[\w.]+)'|`(?P<removed>np\.\w+)` was removed in the NumPy"
)
_COMPANIONS = {"numpy": "NumPy", "scipy": "SciPy", "ml_dtypes": "ml_dtypes"}
_LAST_UNDER_CAP = {"numpy": ("1.26.4", "2.0.0"), "scipy": ("1.12.0", "1.13.0")}
_TOGETHER = "install them in one command, so that they match: `pip install --upgrade {}`"


def unfit_packages(logged: LogEntry) -> Diagnosis | None:
    """Recognise a jaxlib, plugin, NumPy or SciPy that doesn't fit the installed JAX."""
    message = logged.message
    if found := _JAXLIB_TOO_NEW.search(message):
        summary = f"jaxlib {found[1]} is too new for jax {found[2]}"
        return _with_jaxlib(summary, _jaxlib_for(found[2]))._replace(
            last_working=found[2], fails_from=_release_after(found[2])
        )
    if found := _JAXLIB_TOO_OLD.search(message):
        return _with_jaxlib(f"jaxlib {found[1]} is too old for the installed jax", f"jaxlib>={found[2]}")
    if found := _PLUGIN.search(message):
        summary = f"`{found[1]}` {found[2]} doesn't fit jaxlib {found[3]}"
        return Diagnosis("environment", "jaxlib", found[1], summary, requirement=f"{found[1]}=={found[3]}")
    if _NUMPY_BINARY.search(message) or _NUMPY_2_DTYPE.search(message):
        return _built_for_another_numpy(logged)
    if (found := _MISSING.search(message)) and (symbol := _companion_name(found)):
        return _lacking_in_companion(symbol, logged)
    return None


def mixed_installation(name: Name, logged: LogEntry) -> Diagnosis | None:
    """If a library's own code asks for one of its names, and that is missing."""
    raiser, library = logged.raiser, name.library
    symbol = ".".join((name.symbol, *name.rest))
    is_jaxlib = symbol.startswith("jaxlib.")
    mismatch = _with_jaxlib(f"the installed jax and jaxlib don't match: jaxlib lacks `{symbol}`", None)
    if raiser is None:
        is_in_every_fit = is_jaxlib and name.exists and not name.steps[-1].missing
        return mismatch._replace(assumes="JAX is what asks for it") if is_in_every_fit else None
    is_asked_for = (
        not raiser.source or "import" in raiser.source or symbol.rpartition(".")[2] in raiser.source
    )
    if library_of(raiser) != library.name or not is_asked_for:
        return None
    if is_jaxlib and raiser.package == "jax":
        return mismatch
    if not name.exists or not name.missing:
        return None
    there = f"`{symbol}`, which exists only {release_sets.describe(library, name.exists)}"
    summary = f"files of two releases of {raiser.package} are mixed: it uses its own {there}"
    fix = f"restart Python if it ran during the upgrade, or else reinstall {raiser.package}"
    return Diagnosis("environment", library.name, symbol, summary, fix)


@cache
def releases_for_python(library: Library, python: str | None) -> Releases:
    """Those that can be installed on this version of Python."""
    if python is None:
        return library.all

    def is_met(release: str) -> bool:
        return SpecifierSet(library.requires(release).python).contains(f"{python}.99")

    return library.such_that(is_met) or library.all


def _raised_in(logged: LogEntry) -> str | None:
    """The library whose code failed, or called the companion that did."""
    frames = (each for each in logged.frames if not each.is_of_python and each.package not in _COMPANIONS)
    return next(map(library_of, frames), None)


def _with_jaxlib(summary: str, requirement: str | None) -> Diagnosis:
    fix = _TOGETHER.format("jax jaxlib")
    return Diagnosis("environment", "jaxlib", "jaxlib", summary, fix, requirement=requirement)


def _jaxlib_for(version: str) -> str:
    jax = catalog.library("jax")
    measured = jax.requires(version).measured_with.get("jaxlib") if version in jax.releases else None
    return f"jaxlib=={measured}" if measured else f"jaxlib<={version}"


def _release_after(version: str) -> str | None:
    jax = catalog.library("jax")
    return next((name for name in jax.names(jax.since(version)) if name != version), None)


def _companion_name(found: re.Match[str]) -> str | None:
    order = "module", "source", "attribute", "name", "whole", "removed"
    symbol = re.sub(r"^np\.", "numpy.", ".".join(filter(None, found.group(*order))))
    return symbol if symbol.partition(".")[0] in _COMPANIONS else None


def _lacking_in_companion(symbol: str, logged: LogEntry) -> Diagnosis | None:
    package, user = symbol.partition(".")[0], _raised_in(logged)
    if symbol in ("scipy.linalg.tril", "scipy.linalg.triu") and (user == "jax" or not logged.frames):
        cause = _past_cap("scipy", symbol, f"the installed jax uses `{symbol}`, which SciPy 1.13 removed")
        return cause._replace(assumes="" if user else "JAX is what asks for it")
    if user is None:
        return None
    library = catalog.library(user)
    summary = f"the installed {user} uses `{symbol}`, which the installed {_COMPANIONS[package]} lacks"
    fix = _TOGETHER.format(f"{user} {package}")
    if needed := _declared(library, library.releases[-1], package):
        fix += f" ({user} {library.releases[-1]} needs {needed})"
    return Diagnosis("environment", package, symbol, summary, fix)


def _built_for_another_numpy(logged: LogEntry) -> Diagnosis | None:
    is_from_jaxlib = "itemsize" in logged.message
    # NumPy 2 prints the traceback before the error, and may print other errors in between.
    is_under_jax = _raised_in(logged) == "jax" or (not logged.frames and logged.follows("/jax/"))
    if not (is_from_jaxlib or is_under_jax):
        return None
    if is_from_jaxlib or "_API" in logged.message or logged.follows("compiled using NumPy 1.x"):
        return _past_cap(
            "numpy", "numpy", "NumPy 2 is installed, and jaxlib or ml_dtypes was built for NumPy 1"
        )
    summary = "the installed jaxlib was built for another version of NumPy"
    return Diagnosis("environment", "numpy", "numpy", summary, _TOGETHER.format("jax jaxlib numpy"))


def _past_cap(package: str, symbol: str, summary: str) -> Diagnosis:
    first, cap = next(pair for pair in UNDECLARED_CAPS if pair[1].startswith(package))
    fix = f"upgrade jax and jaxlib to {first} or later"
    return Diagnosis("environment", package, symbol, summary, fix, *_LAST_UNDER_CAP[package], requirement=cap)


def _declared(library: Library, release: str, package: str) -> str | None:
    requirements = map(Requirement, library.requires(release).requirements)
    found = (each for each in requirements if each.name.replace("-", "_") == package)
    return next((f"{each.name}{each.specifier}" for each in found), None)
