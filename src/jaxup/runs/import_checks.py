"""Check that a run used the JAX and the copy of the project that it was meant to."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from jaxup.catalog.versions import version_key
from jaxup.project.text import shown
from jaxup.runs.builds import Build
from jaxup.runs.cache import cache_folder
from jaxup.runs.environments import BuiltEnvironment
from jaxup.runs.recording import Recording


def wrong_environment(recording: Recording, environment: BuiltEnvironment) -> str | None:
    """Says so if the command imported JAX from somewhere else."""
    if not recording.processes:
        return "the command started no Python in the environment under test"
    for process in recording.processes:
        if process.jax_version is None:
            continue
        if version_key(process.jax_version).release[:3] != version_key(environment.version).release[:3]:
            return f"the command imported JAX {process.jax_version} instead, from {process.jax_file}"
        if Path(process.executable).parent.resolve() != environment.python.parent.resolve():
            return f"the command ran JAX in another environment, that of {process.executable}"
    return None


def wrong_copy(recording: Recording, projects: Sequence[Build]) -> str | None:
    """Says so if the command imported the user's own files, or an installed release of the project."""
    cache = cache_folder().resolve()
    for name, file in (pair for process in recording.processes for pair in process.modules.items()):
        path = Path(file)
        is_installed = path.parent.parent.name in ("site-packages", "dist-packages")
        for project in projects:
            tree = project.tree
            is_in_top = path.is_relative_to(tree.top) and not path.is_relative_to(cache)
            if is_in_top and path.relative_to(tree.top).as_posix() in tree.files:
                return (
                    f"the command imported {shown(file)} from your own folder, not from its copy; "
                    "look for an absolute path in `sys.path` or in a script"
                )
            if is_installed and project.metadata.name and _provides(project, name):
                return f"the command imported an installed `{name}`, not the project's: {file}"
    return None


def _provides(project: Build, module: str) -> bool:
    is_its_name = module.lower() == project.metadata.name.replace("-", "_")
    return is_its_name and any(
        (project.folder / top / module / "__init__.py").exists() for top in ("", "src")
    )
