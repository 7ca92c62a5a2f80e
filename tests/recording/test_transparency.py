"""A recorded program behaves as a plain one does."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from recording.recorded import run

from jaxup.runs.environments import release_python

PROGRAMS = Path(__file__).parent.parent / "data" / "recording"


def check(tmp_path, program, python=sys.executable):
    root = tmp_path / "project"
    root.mkdir()
    shutil.copy(PROGRAMS / program, root)
    plain = subprocess.run([python, program], cwd=root, capture_output=True, text=True)
    assert plain.returncode == 0, plain.stderr
    process, recording = run(root, program, python=python)
    assert (process.returncode, process.stdout) == (0, plain.stdout), process.stderr
    assert "Exception ignored" not in process.stderr
    return recording


def test_python(tmp_path):
    assert len(check(tmp_path, "language.py").calls) > 40


def tapped_functions(recording):
    return {recording.sites[call.site].function for call in recording.calls if call.run}


def test_jax(tmp_path):
    assert tapped_functions(check(tmp_path, "transformations.py")) >= {"layer", "body", "matvec"}


@pytest.mark.releases
@pytest.mark.parametrize("release", ["0.4.13", "0.12.2"])
def test_other_releases(tmp_path, release):
    recording = check(tmp_path, "transformations.py", release_python("jax", release))
    assert tapped_functions(recording) >= {"layer", "body", "matvec"}
