import pytest

from jaxup.runs.copy_store import CopyStore
from jaxup.runs.dependencies import Dependencies, ExtraDependencies

PROJECT = """
[project]
name = "demo"
requires-python = ">=3.10"
dependencies = ["jax[cuda12]>=0.5", "jaxlib", "numpy==1.24", "sibling[fast]", "remote"]
[project.optional-dependencies]
Test = ["chex; os_name == 'posix'", "demo[plot]"]
plot = ["matplotlib"]
docs = ["sphinx"]
[dependency-groups]
lint = ["ruff", {include-group = "types"}]
types = ["mypy"]
[tool.uv.sources]
sibling = {path = "../sibling"}
remote = {git = "https://example.invalid/remote", tag = "v1"}
"""
SIBLING = '[project]\nname = "sibling"\ndependencies = ["six"]\noptional-dependencies.fast = ["numba"]'
ALWAYS = ["pytest", "remote @ git+https://example.invalid/remote@v1", "six", "numba"]


@pytest.fixture
def needs(repository, monkeypatch):
    monkeypatch.setenv("JAXUP_CACHE_DIR", repository.variables["JAXUP_CACHE_DIR"])

    def needs(files, **additions):
        repository.write(files)
        with CopyStore(repository.path, None) as store:
            return Dependencies(
                store, "working", repository.path, repository.path, ExtraDependencies(**additions)
            )

    return needs


def spelt(lines):
    return {line.replace(" ", "").replace('python_version>="3"', "").partition(";")[0] for line in lines}


def test_defaults(needs):
    found = needs({"pyproject.toml": PROJECT, "../sibling/pyproject.toml": SIBLING})
    assert spelt(found.requirements) == spelt([*ALWAYS, "numpy==1.24", "chex", "matplotlib"])
    assert any('os_name == "posix"' in line for line in found.requirements)
    assert [project.root.name for project in found.projects] == ["demo project", "sibling"]
    assert (found.python, [str(pin.specifier) for pin in found.jax_pins]) == (">=3.10", [">=0.5"])


def test_additions(needs):
    found = needs(
        {"pyproject.toml": PROJECT, "../sibling/pyproject.toml": SIBLING},
        extras=["docs"],
        groups=["lint"],
        requirements=["NumPy>=2"],
        test_dependencies=False,
    )
    assert spelt(found.requirements) == spelt([*ALWAYS, "NumPy>=2", "sphinx", "ruff", "mypy"])


def test_requirements_files(needs):
    files = {
        "requirements.txt": "-c pins.txt\r\nJAX == 0.4.13\r\nsix \\\r\n --hash=sha256:00  # why\r\n-e .\r\n",
        "pins.txt": "six<2\nunused==1",
        "requirements-test.txt": "chex",
        "requirements-docs.txt": "sphinx",
    }
    assert needs(files).requirements == ["chex", "pytest", "six", "six<2"]


def test_poetry_without_a_package(needs):
    pyproject = """
        [tool.poetry]
        package-mode = false
        [tool.poetry.dependencies]
        python = "^3.10"
        flax = {version = "^0.8.1", extras = ["all"]}
        [tool.poetry.group.test.dependencies]
        chex = "*"
    """
    assert needs({"pyproject.toml": pyproject}).requirements == ["chex", "flax[all]<0.9,>=0.8.1", "pytest"]
