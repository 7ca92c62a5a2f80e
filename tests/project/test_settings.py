import pytest
from running import project_at

from jaxup.errors import JaxupError

TABLE = """
[tool.jaxup]
target = "jax>=0.4.38"
select = ["removed", "private"]
ignore = ["legacy"]
exclude = ["vendor"]
baseline = "ci/baseline.json"

[tool.jaxup.per-file-ignores]
"tests/*" = ["private"]
"**/{compat,shim}.py" = ["removed"]
"!src/**" = ["deprecated"]
"""


@pytest.mark.parametrize("text", [TABLE, "\ufeff" + TABLE.replace("\n", "\r\n"), TABLE.encode("utf-16")])
def test_reads_every_key(write, text):
    root = write({"pyproject.toml": text, "src/a.py": ""})
    project = project_at("src")
    settings = project.settings
    assert project.root == str(root)
    assert settings.target == ("jax>=0.4.38",)
    assert (settings.select, settings.ignore) == (("removed", "private"), ("legacy",))
    assert settings.exclude == ("vendor",)
    assert settings.baseline == str(root / "ci" / "baseline.json")


@pytest.mark.parametrize(
    ("path", "rules"),
    [
        ("src/a.py", set()),
        ("src/tests/a.py", set()),
        ("src/deep/shim.py", {"removed"}),
        ("compat.py", {"removed", "deprecated"}),
        ("tests/unit/a.py", {"private", "deprecated"}),
    ],
)
def test_per_file_ignores(write, path, rules):
    write({"pyproject.toml": TABLE})
    assert project_at(".").settings.ignored_rules(path) == rules


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[tool.jaxup]\ntargets = []", "did you mean 'target'"),
        ("[tool.jaxup]\nper_file_ignores = {}", "did you mean 'per-file-ignores'"),
        ("[tool.jaxup]\nzzz = 1", "choose from target"),
        ("[tool.jaxup]\ntarget = 0.5", "'target' must be a string or a list"),
        ("[tool.jaxup]\nbaseline = true", "'baseline' must be a string"),
        ("[tool.jaxup]\nper-file-ignores = ['a']", "must be a table"),
        ("[tool]\njaxup = 1", "must be a table"),
        ("[tool.jaxup", "not valid TOML"),
        (b"\xff\xfe\x00", "not text"),
    ],
)
def test_a_bad_table_is_one_line(write, text, cause):
    write({"pyproject.toml": text})
    with pytest.raises(JaxupError, match=rf"^pyproject.toml: .*{cause}.*\Z"):
        project_at(".")


def test_nested_projects(write):
    root = write(
        {
            "pyproject.toml": TABLE,
            "own/pyproject.toml": "[tool.jaxup]\nignore = ['private']",
            "plain/setup.py": "",
            "docs/requirements.txt": "",
            "src/package/__init__.py": "",
            "src/package/setup.py": "",
            "other/.git/HEAD": "",
        }
    )
    assert (project_at("own").settings.ignore, project_at("own").settings.select) == (("private",), ())
    plain = project_at("plain")
    assert (plain.root, plain.settings.ignore, plain.settings.target) == (
        str(root / "plain"),
        ("legacy",),
        (),
    )
    assert project_at("docs").root == project_at("src/package").root == str(root)
    assert (project_at("other").settings.ignore, project_at("other").parent) == ((), None)


def test_each_folder_with_requirements_in_a_bare_repository_is_a_project(write):
    root = write({".git/HEAD": "", "paper/requirements.txt": "", "paper/code/a.py": "", "tools/a.py": ""})
    assert project_at("paper/code").root == str(root / "paper")
    assert project_at("tools").root == str(root)
