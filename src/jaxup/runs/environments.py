"""Cached virtual environments, each holding one release with the Python and packages of its time."""

from __future__ import annotations

import json
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from jaxup.catalog.profiles import profile_of
from jaxup.errors import JaxupError
from jaxup.runs import uv
from jaxup.runs.cache import cache_folder, digest, locked
from jaxup.runs.resolution import pins

_FORMAT = 1
_RECORD = "jaxup-environment.json"


class ReleaseEnvironment(NamedTuple):
    path: Path
    library: str
    version: str
    python_version: str
    packages: dict[str, str]
    """The installed version of each distribution."""

    @property
    def python(self) -> Path:
        return _interpreter(self.path)


def release_python(library: str, version: str, *, jax: str | None = None) -> Path:
    """The interpreter of an environment that holds this release, and SciPy."""
    return environment(library, version, jax=jax).python


def environment(
    library: str,
    version: str,
    *,
    jax: str | None = None,
    python: str = "",
    contemporaries: Sequence[str] = ("scipy",),
    requirements: Sequence[str] = (),
    overrides: Sequence[str] = (),
    force_release: bool = False,
    key: str = "",
) -> ReleaseEnvironment:
    """Return the cached environment for these arguments, building it first if need be.

    jax: the JAX release to put under another library; by default, the one of its time.
    python: a specifier that the interpreter must meet, such as a project's `requires-python`.
    contemporaries: more distributions, at the versions of the release's time.
    requirements: lines of a requirements file, at any version that fits the release.
    overrides: requirements that replace what any package declares, such as `jax==0.5.0`.
    force_release: keep the release whatever `requirements` ask, and let them have a later NumPy.
    key: anything else that the contents depend on, such as the hash of a `pyproject.toml`.
    """
    profile_of(library)
    try:
        version = str(Version(version))
    except InvalidVersion:
        raise JaxupError(f"{version!r} is not a version of {library}") from None
    request = json.dumps(
        [_FORMAT, jax, python, contemporaries, requirements, overrides, key] + [True] * force_release
    )
    path = _root() / f"{library}-{version}-{digest(request)}"
    if found := _read(path):
        return found
    try:
        with locked(path):
            if found := _read(path):
                return found
            _remove(path)
            with tempfile.TemporaryDirectory(prefix=f"{path.name}.partial", dir=path.parent) as scratch:
                work = Path(scratch)
                override = ["--overrides", _listed(work / "overrides.txt", overrides)] if overrides else []
                chosen = pins(
                    library, version, jax=jax, python=python, contemporaries=contemporaries, options=override
                )
                built = work / "environment"
                uv.run("venv", "--no-project", "--relocatable", "--python", chosen.python, built)
                install = ["pip", "install", "--python", str(_interpreter(built))]
                uv.run(*install, "--no-deps", *chosen.resolved)
                if requirements:
                    caps = _listed(work / "caps.txt", () if force_release else chosen.caps)
                    wanted = "\n".join([*chosen.exact, *requirements])
                    if force_release:
                        override = ["--overrides", _listed(work / "forced.txt", [*overrides, *chosen.exact])]
                    uv.run(*install, *override, "-c", caps, "-r", "-", stdin=wanted, in_project=True)
                record = _describe(built, library, version)
                built.rename(path)
                return record._replace(path=path)
    except uv.UvError as error:
        raise type(error)(f"cannot install {library} {version}: {error}") from None
    except OSError as error:
        raise JaxupError(f"cannot build an environment in {path.parent}: {error}") from None


def cached() -> list[ReleaseEnvironment]:
    """The finished environments in the cache."""
    found = filter(None, map(_read, _root().glob("*")))
    return sorted(found, key=lambda one: (one.library, Version(one.version), one.path))


def clear() -> int:
    """Delete every environment, waiting for any that is being built. Returns how many there were."""
    count = len(cached())
    for lock in _root().glob("*.lock"):
        path = lock.with_suffix("")
        with locked(path):
            _remove(path)
    return count


def _root() -> Path:
    return cache_folder() / "environments"


def _interpreter(path: Path) -> Path:
    return path / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def _listed(path: Path, lines: Sequence[str]) -> str:
    path.write_text("\n".join(lines), encoding="utf-8")
    # uv splits these options at spaces.
    return path.as_uri()


def _remove(path: Path) -> None:
    """Delete an environment and what killed builds of it left. The caller holds its lock."""
    (path / _RECORD).unlink(missing_ok=True)
    for folder in [path, *path.parent.glob(f"{path.name}.partial*")]:
        shutil.rmtree(folder, ignore_errors=True)


def _describe(path: Path, library: str, version: str) -> ReleaseEnvironment:
    listing = json.loads(uv.run("pip", "list", "--format=json", "--python", _interpreter(path)))
    settings = (path / "pyvenv.cfg").read_text(encoding="utf-8")
    (python,) = re.findall(r"(?m)^version_info = (.+)$", settings)
    found = ReleaseEnvironment(
        path, library, version, python, {one["name"]: one["version"] for one in listing}
    )
    (path / _RECORD).write_text(json.dumps(found[1:]), encoding="utf-8")
    return found


def _read(path: Path) -> ReleaseEnvironment | None:
    try:
        found = ReleaseEnvironment(path, *json.loads((path / _RECORD).read_bytes()))
    except (OSError, ValueError):
        return None
    # The link dangles once its base Python is uninstalled.
    return found if found.python.exists() else None
