"""The breakages in `tests/data/cases`: are they reported, and do their fixes print the right thing?"""

import json
import subprocess
from functools import cache
from pathlib import Path

import pytest
from running import NEWEST, check, fix

from jaxup import api
from jaxup.runs.environments import release_python

FOLDER = Path(__file__).parents[1] / "data" / "cases"
CASES = {case["name"]: case for case in json.loads((FOLDER / "cases.json").read_bytes())}
VERSIONS = dict(spec.split("==") for spec in NEWEST)
SHOWN_BY_SOURCE = [name for name, case in CASES.items() if case["fixable"] != "not-static"]
MECHANICAL = [name for name, case in CASES.items() if case["fixable"] == "mechanical"]
IN_THE_CODE = [name for name, case in CASES.items() if "requires" not in case]


def source(folder, name):
    return (FOLDER / folder / f"{name}.py").read_bytes()


def newest(case):
    """The newest Flax can't import `nnx` on the newest JAX, so its cases name theirs."""
    return (f"jax=={case['jax_new']}",) if case["library"] == "flax" else ()


def onward(case):
    return (f"{case['library']}>={case['works_on']}", *newest(case))


@pytest.mark.parametrize("name", SHOWN_BY_SOURCE)
def test_it_is_reported_at_its_line(name):
    case = CASES[name]
    assert case["line"] in [finding.line for finding in check(source("broken", name), *onward(case))]


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("fixed/*.py")))
def test_a_mended_script_gets_no_error(name):
    findings = check(source("fixed", name), *newest(CASES[name]))
    assert [finding.message for finding in findings if finding.severity == "error"] == []


@cache
def rewritten(name):
    """With unsafe fixes for the newest release, and then for every other choice."""
    case, broken = CASES[name], source("broken", name)
    choices = [(target, unsafe) for target in (newest(case), onward(case)) for unsafe in (True, False)]
    return [fix(broken, *target, unsafe=unsafe).decode() for target, unsafe in choices]


@pytest.fixture(scope="module")
def printed():
    """What each rewritten script prints on the newest release; None if it raises."""
    batches = {}
    for name in IN_THE_CODE:
        case, broken = CASES[name], source("broken", name).decode()
        changed = [text for text in rewritten(name) if text != broken]
        batches.setdefault((case["library"], newest(case) and case["jax_new"]), {}).update(
            dict.fromkeys(changed)
        )
    outputs = {}
    for (library, jax), scripts in batches.items():
        python = release_python(library, VERSIONS[library], jax=jax or None)
        command = [python, "-I", Path(__file__).with_name("forking.py")]
        done = subprocess.run(
            command, input=json.dumps([*scripts]), stdout=subprocess.PIPE, text=True, check=True
        )
        outputs.update(zip(scripts, json.loads(done.stdout), strict=True))
    return outputs


@pytest.mark.releases
def test_the_mechanical_ones_print_the_right_output_after_fixing(printed):
    assert [name for name in MECHANICAL if printed.get(rewritten(name)[0]) != CASES[name]["output"]] == []


@pytest.mark.releases
def test_no_fix_makes_one_print_a_wrong_result(printed):
    wrong = {
        name: printed[text]
        for name in IN_THE_CODE
        for text in rewritten(name)
        if printed.get(text) not in (None, CASES[name]["output"])
    }
    assert wrong == {}


@pytest.mark.releases
def test_one_that_still_fails_after_fixing_still_has_a_finding(printed):
    failing = [name for name in IN_THE_CODE if printed.get(rewritten(name)[0], "") is None]
    assert [name for name in failing if not check(rewritten(name)[0], *newest(CASES[name]))] == []


def test_default_settings_leave_none_out():
    missed = []
    for name in SHOWN_BY_SOURCE:
        case = CASES[name]
        found = api.check(FOLDER / "broken" / f"{name}.py", target=onward(case)).findings
        missed += [] if case["line"] in [finding.line for finding in found] else [name]
    assert missed == []
