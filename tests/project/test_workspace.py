from jaxup import api
from jaxup.project.workspace import Workspace


def test_a_second_check_sees_edited_settings(write):
    write({"pyproject.toml": "", "a.py": "from jax import tree_map"})
    assert api.check(target="jax==0.6.0").findings
    write({"pyproject.toml": "[tool.jaxup]\nignore = ['removed']"})
    assert not api.check(target="jax==0.6.0").findings


def test_a_second_check_sees_edited_requirements(write):
    code = (
        "import jax.numpy as jnp\nimport jax\nkey = jax.random.PRNGKey(0)\nx = jax.random.normal(key, (2,))"
    )
    counts = []
    for floor in "0.4.25", "0.6.0":
        write({"pyproject.toml": f"[project]\ndependencies = ['jax>={floor}']", "a.py": code})
        counts.append(len(api.check(target="jax==0.6.0").findings))
    assert counts == [1, 0]


def test_a_project_asks_the_one_around_it(write):
    root = write(
        {
            "pyproject.toml": "[project]\ndependencies = ['jax>=0.4.30', 'scipy']",
            "uv.lock": "[[package]]\nname = 'flax'\nversion = '0.8.0'",
            "inner/pyproject.toml": "[project]\ndependencies = ['jax>=0.5']",
        }
    )
    workspace = Workspace()
    inner = workspace.project_of("inner/a.py")
    assert inner.parent is workspace.project_of(str(root / "a.py"))
    assert (inner.declares("scipy"), inner.declares("optax")) == (True, False)
    assert [inner.oldest_version(name) for name in ("jax", "flax", "scipy")] == ["0.5", "0.8.0", None]


def test_files_around_are_those_of_the_outermost_project(write):
    root = write({".git/HEAD": "", "a.py": "", "inner/setup.py": "", "inner/b.py": ""})
    expected = [str(root / name) for name in ("a.py", "inner/b.py", "inner/setup.py")]
    assert list(Workspace(["inner"]).files_around("inner/b.py")) == expected


def test_a_folder_with_requirements_also_imports_from_its_repository(write):
    root = write({".git/HEAD": "", "shared.py": "", "paper/requirements.txt": "", "paper/a.py": ""})
    assert Workspace().layout.find(str(root / "paper"), "shared") == str(root / "shared.py")
