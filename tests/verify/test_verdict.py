"""A pass is a claim: each of these once exited with 0."""

import pytest

from jaxup.runs.environments import release_python

pytestmark = pytest.mark.releases

BOTH = ("0.4.38", "0.5.0")
BY_RELEASE = """
    import importlib.metadata, pytest
    IS_OLD = importlib.metadata.version("jax") < "0.5"
    def test_fine(): pass
    def test_broken(): assert IS_OLD
    @pytest.mark.skipif(not IS_OLD, reason="no such module")
    def test_lost(): pass
    @pytest.mark.skipif(IS_OLD, reason="too old")
    def test_of_a_new_feature(): pass
"""


def regressions(report):
    return [(each["jax"], each["test"]) for each in report["regressions"]]


def test_an_upgrade_that_fails_in_both_trees(repository):
    repository.commit({"test_a.py": BY_RELEASE})
    status, report = repository.verify("--base=HEAD", jax=BOTH)
    assert status == 1
    assert regressions(report) == [("0.5.0", "test_a.py::test_broken"), ("0.5.0", "test_a.py::test_lost")]
    assert [(each["path"], each["line"]) for each in report["causes"]] == [("test_a.py", 5)]


def test_the_base_runs_on_its_own_floor(repository):
    repository.commit({"test_a.py": BY_RELEASE, "requirements.txt": "jax==0.4.38"})
    repository.write({"requirements.txt": "jax==0.5.0"})
    status, report = repository.verify("--base=HEAD", "--target=jax==0.5.0", jax=())
    assert (status, regressions(report)[0]) == (1, ("0.5.0", "test_a.py::test_broken"))
    assert [(run["jax"], run["tree"]) for run in report["runs"] if not run["purpose"]] == [
        ("0.4.38", "base"),
        ("0.5.0", "base"),
        ("0.5.0", "working"),
    ]


def test_a_project_with_no_floor_runs_on_the_jax_of_its_last_commit_too(repository, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-12-31T12:00:00Z")
    repository.commit({"test_a.py": "def test_it(): pass", "requirements.txt": "jax"})
    status, report = repository.verify(jax=())
    assert (status, report["runs"][0]["jax"], report["runs"][0]["passed"]) == (0, "0.4.38", 1)
    assert len(report["runs"]) > 1


@pytest.mark.parametrize(
    ("module", "options", "command"),
    [
        ("import unittest as runner", [], ["python", "-m", "unittest", "--failfast"]),
        ("from absl.testing import absltest as runner", ["--with=absl-py"], ["python", "test_a.py"]),
        ("import unittest as runner", [], ["pytest"]),
    ],
)
def test_unittest_is_compared_test_by_test(repository, module, options, command):
    tests = f"""
        {module}
        LIMIT = 3
        class T(runner.TestCase):
            def test_a_old_failure(self): self.fail()
            def test_broken(self): self.assertEqual(LIMIT, 3)
            def test_parts(self):
                for n in range(4):
                    with self.subTest(n=n): self.assertLess(n, LIMIT)
        if __name__ == "__main__": runner.main()
    """
    repository.commit({"test_a.py": tests})
    repository.write({"test_a.py": tests.replace("LIMIT = 3", "LIMIT = 1")})
    status, report = repository.verify("--base=HEAD", *options, command=command)
    assert status == 1
    assert [test for _, test in regressions(report)] == [
        f"test_a.py::T::{name}" for name in ("test_broken", "test_parts (n=1)", "test_parts (n=2)")
    ]
    assert [(each["line"], each["package"]) for each in report["causes"]] == [(6, None), (9, None)]


def test_a_path_through_a_link_leads_into_the_copy(repository, tmp_path):
    repository.commit(
        {"lib/mine.py": "GOOD = 1", "test_a.py": "import mine\ndef test_it(): assert mine.GOOD"}
    )
    repository.write({"lib/mine.py": "GOOD = 0"})
    (tmp_path / "link").symlink_to(repository.path)
    repository.variables["PYTHONPATH"] = f"{tmp_path}/link/lib:{repository.variables.get('PYTHONPATH', '')}"
    assert repository.verify("--base=HEAD")[0] == 1


def test_a_base_that_imports_the_working_tree(repository):
    tests = f"""
        import sys
        sys.path.insert(0, {str(repository.path)!r})
        import mine
        def test_fine(): pass
        def test_it(): assert mine.GOOD
    """
    repository.commit({"mine.py": "GOOD = 1", "test_a.py": tests})
    repository.write({"mine.py": "GOOD = 0"})
    status, report = repository.verify("--base=HEAD")
    assert status == 2
    assert "imported mine.py from your own folder" in report["could_not_run"][0]


def test_the_changed_lines_that_did_not_run_are_listed(repository):
    code = "def used():\n    return {0}\ndef unused():\n    return {0}\nused()\n"
    repository.commit({"run.py": code.format(1)})
    repository.write({"run.py": code.format(2)})
    status, text, _ = repository.run("--base=HEAD", command=["python", "run.py"], output="full")
    assert status == 0
    assert "executed 1 of 2 changed lines" in text and "run.py:4" in text


def test_an_existing_environment_is_the_old_side(repository):
    repository.write({"run.py": "import jax\nassert jax.__version__ == '0.4.25'"})
    python = release_python("jax", "0.4.25")
    status, report = repository.verify(f"--from-python={python}", command=["python", "run.py"])
    assert (status, [(run["jax"], run["passed"]) for run in report["runs"]]) == (
        1,
        [("0.4.25", 1), ("0.4.38", 0)],
    )
