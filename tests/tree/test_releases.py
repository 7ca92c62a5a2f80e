"""Runs this folder's other tests on real releases. JAXUP_ALL_RELEASES=1 adds those that CI leaves out."""

import os
import subprocess
from pathlib import Path

import pytest

from jaxup.runs.environments import environment

FOLDER = Path(__file__).parent
# A library, its release, and the JAX to put under it if not the one of its time.
USUAL = [("jax", "0.4.25", None), ("flax", "0.10.6", None), ("flax", "0.12.12", "0.12.1")]
OTHERS = [
    *(("jax", version, None) for version in ("0.4.33", "0.4.38", "0.6.0", "0.10.2", "0.12.2")),
    *(("flax", version, None) for version in ("0.8.5", "0.10.7", "0.11.2")),
]


@pytest.mark.releases
@pytest.mark.parametrize(
    ("library", "version", "jax"), USUAL + OTHERS if os.environ.get("JAXUP_ALL_RELEASES") else USUAL
)
def test_on_release(library, version, jax):
    python = environment(
        library,
        version,
        jax=jax,
        python=">=3.10",
        contemporaries=("scipy", "equinox", "optax"),
        requirements=("pytest", "hypothesis"),
    ).python
    # The tests skip what can't be imported, which would hide a broken environment.
    subprocess.run([python, "-c", "import equinox, optax" + ", flax.nnx" * (library == "flax")], check=True)
    options = [f"--confcutdir={FOLDER}", f"--ignore={__file__}", "-q", "-p", "no:cacheprovider"]
    result = subprocess.run(
        [python, "-m", "pytest", *options, FOLDER],
        env={**os.environ, "PYTHONPATH": str(FOLDER.parents[1] / "src"), "PYTEST_ADDOPTS": ""},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
