"""Chooses the Python and the versions that a release ran with in its time."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from jaxup import catalog
from jaxup.catalog.profiles import profile_of
from jaxup.errors import JaxupError
from jaxup.runs import uv

OLDEST_RUNNABLE_JAX = "0.4.13"
CAPPED = ("numpy", "scipy", "ml-dtypes")
"""What breaks an old JAX by being too new."""
_COMPILED = ("jaxlib", "tensorstore", *CAPPED)
_OLDEST_PYTHON = 8


class Pins(NamedTuple):
    python: str
    """An interpreter's path, or a version for uv to download."""
    exact: tuple[str, ...]
    """The library, JAX and jaxlib."""
    caps: tuple[str, ...]
    """Upper bounds, as constraints."""
    resolved: tuple[str, ...]
    """Everything to install."""


def _uploaded(library: str, version: str) -> datetime | None:
    found = uv.locate(f"{library}=={version}")
    if found is None:
        raise JaxupError(f"the package index has no {library} {version}")
    return found.uploaded


def _until(date: datetime | None) -> list[str]:
    if date is None:
        return []
    # The files of one release, and the releases made with it, arrive over some hours.
    limit = date + timedelta(days=1)
    # Some jaxlib wheels were uploaded years after their release.
    return [f"--exclude-newer={limit.isoformat()}", "--exclude-newer-package=jaxlib=2999-01-01"]


def _measured_with(library: str, version: str) -> dict[str, str]:
    """What the catalog ran this release with: the guide where the index gives no dates."""
    known = catalog.library(library)
    return dict(known.requires(version).measured_with) if version in known.releases else {}


def _jax_for(library: str, version: str, date: datetime | None) -> str:
    if date is None:
        return _measured_with(library, version).get("jax", catalog.library("jax").releases[-1])
    found = uv.locate("jax" + profile_of("jax").runnable, f"--exclude-newer={date.isoformat()}")
    return found.version if found else OLDEST_RUNNABLE_JAX


def _resolve(
    python: int, requirements: Iterable[str], date: datetime | None, options: Sequence[str] = ()
) -> dict[str, str]:
    wheels = [f"--only-binary={name}" for name in _COMPILED]
    command = ["pip", "compile", "-", "--no-header", "--no-annotate", *wheels, *_until(date)]
    text = uv.run(
        *command,
        *options,
        f"--python={sys.executable}",
        f"--python-version=3.{python}",
        stdin="\n".join(requirements),
    )
    return dict(line.split("==") for line in text.split())


def _pythons(date: datetime | None, allowed: str) -> list[int]:
    """Minor versions to try: installed ones first, each group by nearness to the usual one then."""
    # Python 3.10 was the usual one in 2023, and one comes out each year.
    usual = date.year - 2013 if date else sys.version_info.minor
    installed = uv.installed_pythons()
    minors = {*installed, usual - 1, usual, usual + 1}
    specifier = SpecifierSet(allowed)
    return sorted(
        (
            minor
            for minor in minors
            if minor >= _OLDEST_PYTHON and any(f"3.{minor}.{patch}" in specifier for patch in range(30))
        ),
        key=lambda minor: (minor not in installed, abs(minor - usual), -minor),
    )


def pins(
    library: str,
    version: str,
    *,
    jax: str | None = None,
    python: str = "",
    contemporaries: Sequence[str] = (),
    options: Sequence[str] = (),
) -> Pins:
    """Resolve one release; see `environments.environment` for the arguments. `options` go to uv."""
    date = _uploaded(library, version)
    jax = version if library == "jax" else jax or _jax_for(library, version, date)
    jax_date = date if library == "jax" else _uploaded("jax", jax)
    date = max(date, jax_date) if date and jax_date else None
    core = [f"jax[cpu]=={jax}"]
    if jax in profile_of("jax").yanked:
        # Only a direct pin admits a yanked jaxlib.
        core.append(f"jaxlib=={jax}")
    if date is None:
        core += [f"{name}<={pin}" for name, pin in _measured_with("jax", jax).items() if name in CAPPED]
    failures = []
    for minor in _pythons(date, python):
        try:
            base = _resolve(minor, [*core, "scipy"], jax_date)
            exact = {"jax": jax, "jaxlib": base["jaxlib"], library: version}
            wanted = tuple(f"{name}=={pin}" for name, pin in exact.items())
            caps = tuple(f"{name}<={base[name]}" for name in CAPPED if name in base)
            needed = [*wanted, *contemporaries]
            # A cap given as a requirement would also install its package.
            present = _resolve(minor, needed, date, options)
            resolved = _resolve(
                minor, [*needed, *(cap for cap in caps if cap.partition("<")[0] in present)], date, options
            )
        except uv.Unsatisfiable as error:
            failures.append(f"on Python 3.{minor}: {error}")
            continue
        interpreter = uv.installed_pythons().get(minor, f"3.{minor}")
        return Pins(interpreter, wanted, caps, tuple(f"{name}=={pin}" for name, pin in resolved.items()))
    raise uv.Unsatisfiable(failures[0] if failures else f"no Python of its time fits {python}")
