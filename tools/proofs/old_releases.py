"""Releases whose jaxlib only conda-forge still has, and the outcomes recorded on them."""

from __future__ import annotations

import json
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jaxup.errors import JaxupError
from jaxup.runs import uv
from jaxup.runs.cache import cache_folder, locked

RECORDED = Path(__file__).with_name("recorded.json")

_JAXLIB = {"0.2.20": "0.1.75", "0.2.28": "0.1.75", "0.3.15": "0.3.15", "0.4.3": "0.4.3", "0.4.12": "0.4.12"}
JAX_UNDER: Mapping[str, Mapping[str, str]] = {
    "jax": {version: version for version in _JAXLIB},
    "flax": {"0.5.3": "0.3.15"},
}
"""For each library, the old releases that can run, and the JAX that each runs with."""
_CAPS = ("numpy<1.24", "scipy<1.10")
_UNDER_FLAX = ("optax==0.1.3", "chex==0.1.4")


def can_install() -> bool:
    return shutil.which("micromamba") is not None


def old_python(library: str, version: str) -> Path:
    jax = JAX_UNDER[library][version]
    path = cache_folder() / "conda" / f"{library}-{version}"
    python, finished = path / "bin" / "python", path / "finished"
    with locked(path):
        if not finished.exists():
            shutil.rmtree(path, ignore_errors=True)
            _install_jaxlib(path, _JAXLIB[jax])
            wanted = [f"jax=={jax}", f"{library}=={version}", *(_UNDER_FLAX if library == "flax" else ())]
            uv.run("pip", "install", "--python", python, *_CAPS, *wanted)
            finished.touch()
    return python


def _install_jaxlib(path: Path, version: str) -> None:
    command = ["micromamba", "create", "--yes", "--prefix", str(path), "--channel", "conda-forge"]
    packages = [f"jaxlib={version}", "python>=3.9,<3.11", *_CAPS]
    done = subprocess.run([*command, *packages], capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise JaxupError(f"cannot install jaxlib {version}: {' '.join(done.stderr.split())}")


def recorded() -> dict[str, dict[str, Any]]:
    """For each release, such as `jax 0.2.28`, the result of each script."""
    results: dict[str, dict[str, Any]] = json.loads(RECORDED.read_bytes())
    return results


def record(results: Mapping[str, Mapping[str, Any]]) -> None:
    """One line for each script, so that a change is easy to review."""
    blocks = (
        f"{json.dumps(release)}: {{\n"
        + ",\n".join(f" {json.dumps(text)}: {json.dumps(value)}" for text, value in sorted(values.items()))
        + "\n}"
        for release, values in sorted(results.items())
    )
    RECORDED.write_text("{\n" + ",\n".join(blocks) + "\n}\n", encoding="utf-8")
