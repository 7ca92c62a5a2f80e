"""Names drawn at random from the catalog, tried in real releases without the probe."""

import json
import os
import random
import subprocess
from functools import cache
from pathlib import Path

import pytest

from jaxup import catalog
from jaxup.catalog.facts import Entry
from jaxup.runs.environments import release_python

ASK_PYTHON = Path(__file__).parents[1] / "data" / "catalog" / "ask_python.py"
SAMPLE = int(os.environ.get("JAXUP_TEST_SAMPLE", "20"))
RELEASES = os.environ.get("JAXUP_TEST_RELEASES", "jax==0.4.25 optax==0.2.2").split()


@cache
def names(library):
    return [name for name, _ in library.entries() if "." in name]


def cases(library, release):
    """Three ways to reach each of some names, each with the outcome that the catalog predicts."""

    def usable(entry):
        return not entry.opaque & release and not any(on & release for on in entry.needs.values())

    def candidate(name):
        parent = name.rpartition(".")[0]
        module = library.entry(parent)
        return module.importable & release and usable(module) and parent not in library.classes

    every = list(filter(candidate, names(library)))
    public = [name for name in every if "._" not in name and not name.startswith("jaxlib")]
    draw = random.Random(0)
    for name in draw.sample(every, SAMPLE) + draw.sample(public, SAMPLE):
        entry = library.entry(name) or Entry()
        parent, _, short = name.rpartition(".")
        if usable(entry):
            setup = f"import importlib; parent = importlib.import_module({parent!r})"
            yield setup, f"parent.{short}", entry.attribute, entry.warns
            yield setup, f"from {parent} import {short}", entry.from_import, entry.warns
            yield setup, f"import {name}", entry.importable, entry.import_warns


@pytest.mark.releases
@pytest.mark.parametrize("pin", RELEASES)
def test_the_catalog_agrees_with_python(pin):
    name, version = pin.split("==")
    (library,) = (one for one in catalog.open_libraries(catalog.SHIPPED) if one.name == name)
    release = library.matching(f"=={version}")
    chosen = list(cases(library, release))
    answer = subprocess.run(
        [release_python(name, version), ASK_PYTHON],
        input=json.dumps([name, [case[:2] for case in chosen]]),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    outcomes = json.loads(answer.stdout)
    wrong = []
    for (setup, statement, works, warns), outcome in zip(chosen, outcomes, strict=True):
        expected = "fails" if not works & release else "warns" if warns & release else "works"
        if outcome != expected:
            wrong.append((setup, statement, expected, outcome))
    assert {"works", "fails"} <= set(outcomes)
    assert not wrong, f"{len(wrong)} of {len(chosen)}"
