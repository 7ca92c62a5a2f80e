import io
import os
import shlex
import subprocess
import sys

import pytest

from jaxup.cli import main

OLD = "import jax\njax.tree_map(abs, [1])\n"
NEEDS_0_4_38 = "import jax\njax.tree.map_with_path\n"
HEADER = '# /// script\n# dependencies = ["jax==0.4.13"]\n# ///\n'
DRAW = "import jax\njax.random.normal(jax.random.PRNGKey(0), (2,))\n"


@pytest.fixture(autouse=True)
def no_environment(monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)


def commit(date="2023-07-01T12:00:00Z"):
    variables = {**os.environ, "GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
    for command in ("init -q", "add -f .", "-c user.name=a -c user.email=a@a.invalid commit -qm a"):
        subprocess.run(["git", *command.split()], env=variables, check=True)


def test_with_no_pin_the_fix_also_holds_at_the_last_commit(project, jaxup):
    root = project({"requirements.txt": "jax\n", "a.py": OLD, "b.py": DRAW})
    commit()
    ran = jaxup("fix")
    assert "from 0.4.13, the newest at its last commit, on 2023-07-01" in " ".join(ran.out.split())
    assert "jax.tree_util.tree_map" in (root / "a.py").read_text()
    assert "jax_threefry_partitionable" in ran.out
    assert "jax_threefry_partitionable" in jaxup("check", "--target", "jax>=0.6").out


def test_code_that_is_newer_than_a_guessed_floor_is_no_finding(project, jaxup):
    project({"requirements.txt": "jax\n"})
    commit()
    project({"a.py": NEEDS_0_4_38})
    assert jaxup("check", "--output-format", "json").findings == []


def test_outside_git_the_date_is_that_of_the_code(project, jaxup):
    root = project({"requirements.txt": "jax\n", "a.py": OLD})
    (root / ".git").rmdir()
    os.utime(root / "a.py", (1688212800, 1688212800))
    assert "from 0.4.13" in " ".join(jaxup("check").out.split())


def test_a_script_is_fixed_for_its_own_header(project, jaxup):
    root = project({"requirements.txt": "jax>=0.6\n", "a.py": OLD, "script.py": HEADER + OLD})
    jaxup("fix")
    assert "jax.tree.map" in (root / "a.py").read_text()
    assert "jax.tree_util.tree_map" in (root / "script.py").read_text()


def test_a_script_gets_one_diff_for_its_header_and_its_code(project, jaxup):
    root = project({"script.py": HEADER + OLD + "jax.tree.map_with_path\n"})
    diff = jaxup("fix", "--raise-floor", "--diff").out
    assert diff.count("+++ ") == 1
    assert '+# dependencies = ["jax==0.4.38"]' in diff and "+jax.tree.map(abs" in diff
    assert jaxup("fix", "--raise-floor").status == 0
    assert "0.4.38" in (root / "script.py").read_text()


def test_pins_follow_the_target_that_the_code_was_fixed_for(project, jaxup):
    root = project({"requirements.txt": "jax==0.4.13\njaxlib==0.4.13\n", "a.py": OLD})
    assert jaxup("fix", "--target", "jax==0.12.2", "--raise-floor").status == 0
    assert (root / "requirements.txt").read_text() == "jax==0.12.2\njaxlib==0.12.2\n"


def test_a_pin_that_cannot_be_edited_fails_the_run(project, jaxup):
    hashed = "jax==0.4.13 \\\n  --hash=sha256:00\n"
    root = project({"requirements.in": "jax\n", "requirements.txt": hashed, "a.py": OLD + NEEDS_0_4_38})
    ran = jaxup("fix", "--raise-floor")
    assert (ran.status, (root / "requirements.txt").read_text()) == (1, hashed)
    assert "uv pip compile requirements.in --generate-hashes" in ran.err
    assert "Not finished" in ran.out and "Nothing left" not in ran.out


@pytest.mark.releases
def test_the_uv_lock_is_refreshed(project, jaxup):
    from jaxup.runs import uv

    declared = '[project]\nname = "p"\nversion = "1"\nrequires-python = ">=3.10,<3.13"\n'
    declared += 'dependencies = ["jax==0.4.30"]\n'
    root = project({"pyproject.toml": declared, "a.py": NEEDS_0_4_38})
    uv.run("lock", in_project=True)
    assert jaxup("fix", "--raise-floor").status == 0
    assert 'name = "jax"\nversion = "0.4.38"' in (root / "uv.lock").read_text()
    uv.run("lock", "--check", in_project=True)


@pytest.mark.parametrize(
    ("targets", "severities"),
    [
        (["jax==0.12.2", "flax==0.12.12"], ["error"]),
        (["jax>=0.12.1,<=0.12.2", "flax==0.12.9"], ["error"]),
        (["jax>=0.11,<=0.12.2", "flax==0.12.12"], ["note"]),
        (["jax==0.12.1", "flax==0.12.12"], []),
    ],
)
def test_a_pair_that_cannot_be_imported_is_one_finding(project, jaxup, targets, severities):
    guarded = "try:\n    from flax import nnx\nexcept ImportError:\n    nnx = None\n"
    project(
        {
            "a.py": guarded,
            "b.py": "from flax import nnx\n",
            "c.py": "import flax.nnx as n\nimport flax.linen\n",
        }
    )
    ran = jaxup("check", "--output-format", "json", *(f"--target={each}" for each in targets))
    assert [(each["path"], each["severity"]) for each in ran.findings] == [
        ("b.py", each) for each in severities
    ]
    assert ran.status == ("error" in severities)


@pytest.mark.parametrize("index_version", ["2", "4"])
def test_a_tracked_file_is_read_though_ignored(project, jaxup, index_version):
    project({".gitignore": "lib/\nlocal*.py\n", "pkg/lib/m.py": OLD, "local_a.py": OLD})
    commit()
    subprocess.run(["git", "update-index", "--index-version", index_version], check=True)
    project({"pkg/lib/built.py": OLD, "pkg/lib/sub/built.py": OLD, "local_b.py": OLD})
    ran = jaxup("check", "--output-format", "json", "--target", "jax>=0.6")
    assert [each["path"] for each in ran.findings] == ["local_a.py", "pkg/lib/m.py"]


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({"a.txt": ""}, [], "holds no Python file"),
        ({".gitignore": "*.py", "a.py": OLD}, [], "ignored by git"),
        ({"a.py": OLD}, ["--exclude", "*.py"], "excluded"),
        ({"build/a.py": OLD}, ["--force-exclude"], "build output"),
    ],
)
def test_a_run_that_read_nothing_says_why(project, jaxup, files, options, cause):
    project(files)
    ran = jaxup("check", *options)
    assert ran.status == 2
    assert cause in " ".join((ran.out + ran.err).split())


def test_a_hook_whose_paths_are_all_excluded_passes(project, jaxup):
    project({"a.py": OLD})
    assert jaxup("check", "--force-exclude", "--exclude", "a.py", "a.py").status == 0


def test_endless_input_is_refused(project, monkeypatch, capfd):
    class Endless(io.RawIOBase):
        def read(self, size):
            return b"#" * size

    monkeypatch.setattr(sys, "stdin", type("Stdin", (), {"buffer": Endless()}))
    assert main(["check", "-"]) == 2
    assert "larger than the limit" in capfd.readouterr().err


def test_the_suggested_command_runs_on_a_name_that_starts_with_a_dash(project, jaxup):
    root = project({"-a.py": OLD, "requirements.txt": "jax>=0.6"})
    ran = jaxup("check", "--", "-a.py")
    assert "jaxup fix -- -a.py" in ran.out
    jaxup(*shlex.split("fix -- -a.py"))
    assert "jax.tree.map" in (root / "-a.py").read_text()


@pytest.mark.parametrize(
    ("files", "date", "is_noted"),
    [
        ({}, "2024-06-01", True),
        ({}, "2026-06-01", False),
        ({"requirements.txt": "jax==0.4.30\n"}, "2026-06-01", True),
        ({"install.sh": "pip install jax==0.4.30\n"}, "2026-06-01", True),
        ({"uv.lock": '[[package]]\nname = "jax"\nversion = "0.4.30"\n'}, "2026-06-01", True),
        ({"uv.lock": '[[package]]\nname = "jax"\nversion = "0.6.2"\n'}, "2024-06-01", False),
    ],
)
def test_the_random_stream_is_noted_only_for_a_project_that_has_yet_to_cross(
    project, jaxup, files, date, is_noted
):
    project({"requirements.txt": "jax>=0.4.25\n", "a.py": DRAW, **files})
    commit(f"{date}T12:00:00Z")
    assert ("other random numbers" in jaxup("check").out) == is_noted
    assert "other random numbers" in jaxup("check", "--target", "jax>=0.4.25").out


@pytest.mark.parametrize(("jax", "rules"), [("jax>=0.8", ["incompatible"]), ("jax==0.11.0", [])])
def test_a_pair_that_the_pins_rule_out_is_not_noted(project, jaxup, jax, rules):
    project({"requirements.txt": f"{jax}\nflax>=0.12\n", "a.py": "from flax import nnx\n"})
    check = ("check", "--output-format", "json")
    assert [each["rule"] for each in jaxup(*check).findings] == rules
    assert len(jaxup(*check, "--target", "jax>=0.8").findings) == 1


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("README.md", '    pip install "jax[cpu]==0.4.20"\n'),
        ("tox.ini", "[testenv]\ndeps =\n    jax==0.4.20\n"),
        (".github/workflows/ci.yml", "steps:\n  - run: pip install jaxlib==0.4.20\n"),
        ("requirements.txt", "jax @ git+https://example.invalid/jax.git@jax-v0.4.20\n"),
        ("requirements.txt", "jax\nhttps://example.invalid/jaxlib-0.4.20+cuda12-cp310-none-any.whl\n"),
        ("setup.py", 'JAX = "0.4.20"\nsetup(install_requires=[f"jax=={JAX}"])\n'),
        ("setup.py", 'BOUND = ">=0.4.20"\nsetup(install_requires=["jax[cpu]" + BOUND])\n'),
    ],
)
def test_a_fix_holds_on_a_release_that_is_named_elsewhere(project, jaxup, name, content):
    root = project({name: content, "a.py": OLD})
    jaxup("fix")
    assert "jax.tree_util.tree_map" in (root / "a.py").read_text()


def test_a_version_in_a_variable_of_setup_py_is_raised_there(project, jaxup):
    setup = 'V = "0.4.20"\nsetup(install_requires=[f"jax>={V}", f"jaxlib>={V}"])\n'
    root = project({"setup.py": setup, "a.py": NEEDS_0_4_38})
    assert jaxup("fix", "--raise-floor").status == 0
    assert (root / "setup.py").read_text() == setup.replace("0.4.20", "0.4.38")


def test_a_changelog_is_read_only_if_it_is_named(project, jaxup):
    project({"requirements.txt": "jax>=0.6\n", "a.py": "", "CHANGELOG.md": f"```python\n{OLD}```\n"})
    assert (jaxup("check").status, jaxup("check", "CHANGELOG.md").status) == (0, 1)
