"""The environment in which a project's tests run on one release."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from jaxup.errors import JaxupError
from jaxup.project.text import table_at
from jaxup.runs import copy_store, uv
from jaxup.runs.builds import Build
from jaxup.runs.cache import digest, write_whole
from jaxup.runs.dependencies import Dependencies
from jaxup.runs.environments import ReleaseEnvironment, environment
from jaxup.runs.outcomes import PLUGIN

Strategy = Literal["of its time", "newest that fit", "overriding"]
SITES = "JAXUP_VERIFY_SITES"
"""Names the folders that make the tree under test importable. Trees share an environment this way."""

_HOOK = (
    f"import os, site; [*map(site.addsitedir, filter(None, os.getenv({SITES!r}, '').split(os.pathsep)))]\n"
)


def environment_for(
    jax: str, dependencies: Dependencies, on_build: Callable[[], None]
) -> tuple[ReleaseEnvironment, Strategy]:
    """Dependencies of the release's time if there are any, as those are known to work with it."""
    requirements = dependencies.requirements
    # The project's pytest settings are of today, whatever the release.
    plain = [line for line in requirements if re.match(r"(?!pytest)\w[^@:/]*(;|$)", line)]
    # Otherwise a dependency of a dependency would bring in the project's published copy.
    overrides = sorted(
        {f"{p.metadata.name} ; sys_platform == 'none'" for p in dependencies.projects if p.metadata.name}
    )
    strategies: list[Strategy] = ["of its time", "newest that fit", "overriding"]
    if any(line.startswith("-") for line in requirements) or any(map(_has_own_index, dependencies.projects)):
        del strategies[0]  # It would look for the project's private packages in the default index.
    request = json.dumps([jax, dependencies.python, requirements, overrides, strategies])
    remembered = copy_store.folder("strategies") / digest(request)
    if remembered.exists():
        strategies.sort(key=lambda strategy: strategy != remembered.read_text())
    else:
        on_build()
    failures = []
    for strategy in strategies:
        dated = plain if strategy == "of its time" else []
        try:
            found = environment(
                "jax",
                jax,
                python=dependencies.python,
                contemporaries=dated,
                requirements=[line for line in requirements if line not in dated],
                overrides=overrides,
                force_release=strategy == "overriding",
                key="verify",
            )
        except uv.UvError as error:
            if strategy != "of its time" and not isinstance(error, uv.Unsatisfiable):
                raise
            failures.append(error)
            continue
        if found.packages.get("jax") != jax:
            raise JaxupError(f"uv's settings put JAX {found.packages.get('jax')} in place of {jax}")
        _write(remembered, strategy)
        site = next(found.path.glob("[lL]ib/**/site-packages"))
        _write(site / "jaxup-verify.pth", _HOOK)
        _write(
            site / f"{PLUGIN}.py", Path(__file__).with_name("pytest_plugin.py").read_text(encoding="utf-8")
        )
        return found, strategy
    raise failures[-1]


def _has_own_index(project: Build) -> bool:
    settings = table_at(project.pyproject, "tool", "uv")
    keys = {*settings, *table_at(settings, "pip")}
    return (project.folder / "uv.toml").exists() or any("index" in key or key == "find-links" for key in keys)


def _write(path: Path, text: str) -> None:
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        write_whole(path, text.encode())
