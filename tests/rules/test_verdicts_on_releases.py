"""For names drawn at random, `check` says that a line fails exactly where Python fails on it."""

import json
import os
import random
import subprocess
from itertools import groupby

import pytest
from running import job

from jaxup import catalog
from jaxup.catalog.lookup import is_private, lookup
from jaxup.runs.environments import release_python

IS_THOROUGH = bool(os.environ.get("JAXUP_ALL_RELEASES"))
RELEASES = ["0.4.13", "0.4.25", "0.4.38", "0.7.2", "0.12.2"] if IS_THOROUGH else ["0.4.25", "0.12.2"]
NAMES_OF_A_KIND = 1000 if IS_THOROUGH else 150

# Each program runs in a fork of a process that has imported JAX and nothing else.
RUNNER = """
import json, os, sys, warnings
import jax
warnings.simplefilter("ignore")
def failure(program):
    try:
        exec(program, {})
    except BaseException as error:
        return f"{type(error).__name__}: {error}"
for module, programs in json.load(sys.stdin):
    if os.fork() == 0:
        # A module that needs TensorFlow, a GPU or another import first says nothing of its names.
        broken = failure(f"import {module}")
        if broken is None or "No module named 'jax" in broken or "is not a package" in broken:
            print("\\n@", json.dumps([[program, failure(program)] for program in programs]), flush=True)
        os._exit(0)
    os.wait()
"""


def programs_by_module(release):
    library = catalog.library("jax")
    names = [name for name, _ in library.entries() if "." in name]
    names = [name for name in names if (parent := lookup(name.rpartition(".")[0])) and parent.exists]
    names = [name for name in names if name.rpartition(".")[0] not in library.classes]
    draw = random.Random(release)
    drawn = [
        name.rpartition(".")
        for private in (True, False)
        for name in draw.sample([name for name in names if is_private(name) == private], NAMES_OF_A_KIND)
    ]
    for module, group in groupby(sorted(drawn), key=lambda parts: parts[0]):
        members = [member for _, _, member in group]
        # Attributes first: importing a submodule would make it one.
        programs = [f"import importlib, jax\nimportlib.import_module({module!r}).{name}" for name in members]
        yield module, programs + [f"from {module} import {member}" for member in members]


@pytest.mark.releases
@pytest.mark.parametrize("release", RELEASES)
def test_verdicts_equal_what_python_does(release):
    command = [release_python("jax", release), "-c", RUNNER]
    programs = json.dumps(list(programs_by_module(release)))
    output = subprocess.run(command, input=programs, capture_output=True, text=True, check=True).stdout
    outcomes = [
        pair for line in output.splitlines() if line.startswith("@ ") for pair in json.loads(line[2:])
    ]
    checking = job(f"jax=={release}", select=["accidental", "removed", "too-new", "unknown", "not-imported"])
    judged, wrong = 0, []
    for program, failure in outcomes:
        # A package that the release doesn't install, such as TensorFlow, is no fault of the name.
        if failure and failure.startswith("ModuleNotFoundError") and "named 'jax" not in failure:
            continue
        judged += 1
        findings = checking.check(program.encode(), validate=False).findings
        if any(finding.fails_on for finding, _ in findings) != bool(failure):
            wrong.append((program, failure))
    print(f"{release}: {judged - len(wrong)} of {judged}", *wrong, sep="\n")
    assert judged > 3 * NAMES_OF_A_KIND
    assert len(wrong) <= judged / 1000
