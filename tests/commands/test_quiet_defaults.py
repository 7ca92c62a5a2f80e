"""A run with default settings reports what breaks or will break, once."""

from pathlib import Path

import pytest

from jaxup import api

CASES = Path(__file__).parents[1] / "data" / "quiet"
JSON = ("--output-format", "json")
NEWEST = ["jax==0.12.2", "flax==0.12.12", "optax==0.2.9"]
LIBRARY = {"pyproject.toml": '[project]\nname = "x"\ndependencies = ["jax>=0.4.20"]\n'}
TREE_MAP = "import jax\njax.tree.map(f, x)\n"
NEWER = "import jax\njax.tree.map_with_path(f, x)\njax.tree.leaves(x)\n"
OPTION = "import jax\njax.config.update('jax_num_cpu_devices', 2)\n"


def places(findings):
    return [(each["path"], each["line"]) for each in findings]


@pytest.mark.parametrize("path", sorted(CASES.glob("*.py")), ids=lambda path: path.stem)
def test_a_program_that_works_has_no_finding(project, path):
    project({path.name: path.read_bytes()})
    assert api.check(target=NEWEST, select="ALL").findings == []


@pytest.mark.parametrize(
    ("rule", "source", "target"),
    [
        ("private", "from jax._src import traceback_util", "jax==0.12.2"),
        ("not-imported", "import jax, other\njax.flatten_util.ravel_pytree(x)", "jax==0.12.2"),
        ("private", "from jax._src.core import ShapedArray", "jax==0.12.2"),
        ("deprecated", "from flax import nnx\nnnx.Param(1).type", "flax==0.12.0"),
        ("dead-branch", "import jax\nif hasattr(jax, 'typeof'): a\nelse: b", "jax==0.12.2"),
        ("deprecated", "import jax\nif jax.__version_info__ < (0, 6): jax.tree_map", "jax>=0.5"),
        ("config-option", "import os, jax\nos.environ['JAX_ENABLE_MEMORIES'] = 'True'", "jax==0.12.2"),
    ],
)
def test_what_is_not_known_to_break_waits_to_be_asked_for(project, rule, source, target):
    path = project({"a.py": source + "\n", "pyproject.toml": '[tool.jaxup]\ntarget = "jax==0.8.0"'}) / "a.py"
    assert api.fix(target=target, unsafe_fixes=True).findings == []
    assert path.read_text() == source + "\n"
    for options in {"extend_select": rule}, {"select": rule}, {"select": "ALL"}:
        assert [each.rule for each in api.check(target=target, **options).findings] == [rule]
    project({"a.py": f"{source}\n".replace("\n", "  # jaxup: ignore\n")})
    unused = api.check(target=target).findings
    assert len(unused) == source.count("\n")


@pytest.mark.parametrize(
    ("rule", "source", "target"),
    [
        ("private", "import jax\njax._src.tree_util._registry_with_keypaths", "jax==0.5.3"),
        ("accidental", "import jax\njax.jax.jit", "jax==0.5.3"),
        ("not-imported", "import jax, os, numpy\njax.flatten_util.ravel_pytree(x)", "jax==0.12.2"),
        ("not-imported", "import jax, other\njax.ad_checkpoint.checkpoint_name(x, 'a')", "jax>=0.4.6"),
    ],
)
def test_what_will_break_is_reported(project, rule, source, target):
    project({"a.py": source})
    assert [each.rule for each in api.check(target=target).findings] == [rule]


@pytest.mark.parametrize(
    ("other", "expected"),
    [("print(flags.OLD)", 0), ("flags.OLD = True", 1), ("mock.patch('flags.OLD', True)", 1)],
)
def test_a_flag_is_no_constant_if_another_file_sets_it(project, other, expected):
    user = "import jax, flags\nif flags.OLD:\n    jax.tree_map\n"
    project({"flags.py": "OLD = False\n", "a.py": user, "b.py": f"import flags\n{other}\n"})
    assert len(api.check("a.py", target=NEWEST).findings) == expected


def test_a_low_floor_is_one_finding_that_names_the_true_one(project, jaxup):
    project({"requirements.txt": "jax>=0.4.20\n", "a.py": TREE_MAP, "b.py": NEWER, "c.py": OPTION})
    ran = jaxup("check", *JSON)
    (finding,) = ran.findings
    assert (ran.status, finding["path"], finding["fails_on"][-1]) == (1, "c.py", "0.4.38")
    assert finding["message"].startswith(
        "the floor (jax>=0.4.20 in requirements.txt:1) is too low for 4 uses"
    )
    assert finding["message"].endswith("require jax>=0.5.0")
    assert len(api.check().findings) == 1
    assert len(jaxup("check", *JSON, "--target", "jax>=0.4.20").findings) == 4
    assert jaxup("fix", "--raise-floor").status == 0
    assert Path("requirements.txt").read_text() == "jax>=0.5.0\n"


def test_a_baseline_accepts_a_low_floor_whichever_files_are_checked(project, jaxup):
    project({**LIBRARY, "a.py": TREE_MAP, "b.py": NEWER})
    baseline = ("--baseline", "baseline.json")
    jaxup("check", *baseline, "--write-baseline")
    assert jaxup("check", "a.py", *baseline).status == 0
    project({"c.py": TREE_MAP})
    assert places(jaxup("check", *baseline, *JSON).findings) == [("c.py", 2)]


def test_the_examples_of_a_package_may_be_newer_than_its_floor(project, jaxup):
    examples = dict.fromkeys(["tests/a.py", "x/a_test.py", "Examples/a.py", "conftest.py"], NEWER + OPTION)
    pages = {
        "README.md": f"```python\n{NEWER}```\n",
        "x/b.py": '"""\n>>> jax.tree.map(f, x)\n"""\nimport jax\n',
    }
    project({**LIBRARY, **examples, **pages})
    assert jaxup("check", *JSON).findings == []
    assert jaxup("check", "--target", "jax>=0.4.20").status == 1
    project({"x/c.py": TREE_MAP, "tests/b.py": "import jax\njax.tree_map\n"})
    assert places(jaxup("check", *JSON).findings) == [("tests/b.py", 2), ("x/c.py", 2)]
    jaxup("fix", "--raise-floor")
    assert "jax>=0.4.25" in Path("pyproject.toml").read_text()


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "jax>=0.4.20\n"},
        {"pyproject.toml": LIBRARY["pyproject.toml"].replace(">=", "==")},
    ],
)
def test_the_tests_of_an_application_run_on_its_floor(project, jaxup, files):
    project({**files, "tests/a.py": TREE_MAP})
    assert places(jaxup("check", *JSON).findings) == [("tests/a.py", 2)]


def test_a_floor_that_another_requirement_raises_is_not_too_low(project, jaxup):
    project({path.name: path.read_text() for path in (CASES / "floor").glob("*.*")})
    assert jaxup("check").status == 0
    project({"pyproject.toml": Path("pyproject.toml").read_text().replace(', "flax>=0.12.5"', "")})
    (finding,) = jaxup("check", *JSON, "--select", "too-new").findings
    assert finding["message"].endswith("require jax>=0.7.2")
