import pytest

from jaxup.errors import JaxupError
from jaxup.project.locks import locked_versions
from jaxup.project.model import Project
from jaxup.project.requirements import declared_requirements

PYPROJECT = """\
[project]
description = "jax>=0.1 made easy"  # "jax>=0.2"
keywords = ["jax"]
dependencies = [
    "jaxtyping>=0.2",
    'JAX[cpu] >= 0.4.20, != 0.4.36',
]
[project.optional-dependencies]
"gpu" = ["jax[cuda12]>=0.4.30; sys_platform == \\"linux\\""]
[dependency-groups]
dev = [{include-group = "docs"}, "jaxlib (==0.5.0)"]
"""
POETRY = """\
[tool.poetry.dependencies]
python = "^3.10"
jax = {extras = ["cpu"], version = "^0.4.20"}
"jaxlib" = [{version = "~0.4.13", python = "<3.10"}, {version = "0.5.*", python = ">=3.10"}]
[tool.poetry.group.docs.dependencies]
jax = "*"
"""
REQUIREMENTS = """\
# jax==0.1
--index-url https://example.invalid/simple
jax-md==0.2.8
jax/  # a folder
JAX >= 0.4   # it's needed; really
jaxlib==0.4.13+cuda12.cudnn89 \\
    --hash=sha256:00
"""
SETUP_CFG = """\
[metadata]
keywords =
    jax
[options]
install_requires =
    numpy
    # jax>=0.1
    jax>=0.4.20  # why
python_requires = >=3.9
[options.extras_require]
gpu = numpy; jaxlib>=0.4.30
"""
SETUP_PY = """\
from setuptools import setup
raise SystemExit("never run")
base = ["é", "jax>=0.4.20"]
base.append('jaxlib')
setup(keywords=["jax"], description="jax is fast", install_requires=base + ["six"],
      extras_require={"gpu": ["jax[cuda12]>=0.4.30", "jaxlib>=" + version, f"jax>={version}"]})
"""
CONDA = """\
name: jax
channels:
  - jax
dependencies:
  - conda-forge::jaxlib=0.4.20=cpu_py311
  - pip:
      - "jax[cpu]==0.4.20"
"""
SAMPLES = {
    "pep-621": (
        "pyproject.toml",
        PYPROJECT,
        [("jax", ">=0.4.20,!=0.4.36", 6), ("jax", ">=0.4.30", 9), ("jaxlib", "==0.5.0", 11)],
    ),
    "poetry": (
        "pyproject.toml",
        POETRY,
        [
            ("jax", ">=0.4.20,<0.5", 3),
            ("jaxlib", ">=0.4.13,<0.5", 4),
            ("jaxlib", "==0.5.*", 4),
            ("jax", "", 6),
        ],
    ),
    "requirements": ("requirements.txt", REQUIREMENTS, [("jax", ">=0.4", 5), ("jaxlib", "==0.4.13", 6)]),
    "setup.cfg": ("setup.cfg", SETUP_CFG, [("jax", ">=0.4.20", 8), ("jaxlib", ">=0.4.30", 11)]),
    "setup.py": ("setup.py", SETUP_PY, [("jax", ">=0.4.20", 3), ("jaxlib", "", 4), ("jax", ">=0.4.30", 6)]),
    "python-2": ("setup.py", "print 'jax'  # 'jax>=0.1'\nsetup(x=['jax>=0.2.5'])", [("jax", ">=0.2.5", 2)]),
    "conda": ("environment.yml", CONDA, [("jaxlib", "==0.4.20.*", 5), ("jax", "==0.4.20", 7)]),
    "pipenv": ("Pipfile", '[packages]\njax = ">=0.4.20"', [("jax", ">=0.4.20", 2)]),
}
SAVED = {
    "clean": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "latin-1 comment": lambda text: text.rstrip().encode() + b"\n# caf\xe9",
}


def declared(root):
    return declared_requirements(str(root), ["jax", "jaxlib"])


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(("name", "text", "expected"), SAMPLES.values(), ids=SAMPLES)
def test_each_kind_of_file(write, name, text, expected, save):
    found = declared(write({name: save(text)}))
    assert sorted((each.name, each.specifier, each.line) for each in found) == sorted(expected)


def test_includes(write):
    root = write(
        {
            "requirements.txt": "-r deps/base.txt  # shared\n-r missing.txt\n-r requirements.txt",
            "deps/base.txt": "jax>=0.4.20\n--constraint=..\\pins.txt",
            "pins.txt": "\njaxlib==0.4.30",
            "requirements-dev.txt": "-rrequirements.txt",
        }
    )
    assert [each.place for each in declared(root)] == ["deps/base.txt:1", "pins.txt:2"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", "[tool.setuptools.dynamic]\ndependencies = {file = ['deps.txt']}"),
        ("setup.cfg", "[options]\ninstall_requires = file: deps.txt"),
    ],
)
def test_metadata_that_names_a_file(write, name, text):
    assert [each.place for each in declared(write({name: text, "deps.txt": "jax>=0.5"}))] == ["deps.txt:1"]


def test_a_malformed_constraint_names_its_line(write):
    with pytest.raises(JaxupError, match=r"^requirements.txt:2: '=>0.4' is not a valid"):
        declared(write({"requirements.txt": "numpy=>1\njax=>0.4"}))


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("uv.lock", "package"),
        ("poetry.lock", "package"),
        ("pdm.lock", "package"),
        ("pylock.toml", "packages"),
    ],
)
def test_locks(write, name, table, save):
    text = f"""\
[[{table}]]
name = "chex"
version = "0.1.0"
dependencies = [
    {{ name = "jax", version = "0.3.0" }},
]

[[{table}]]
name = "jax"
version = "0.4.30"

[[{table}]]
version = "0.6.2"
name = "jax"
"""
    found = locked_versions(str(write({name: save(text)})), "jax")
    assert [each.version for each in found] == ["0.4.30", "0.6.2"]


def test_pipenv_lock(write):
    root = write({"Pipfile.lock": '{"default": {"jax": {"version": "==0.4.30"}}}'})
    assert [each.version for each in locked_versions(str(root), "jax")] == ["0.4.30"]


def test_every_requirement_has_its_span_extras_marker_and_group(write):
    pyproject = r"""
[project]
dependencies = ["jax[cuda12, k8s] >= 0.5 ; os_name == \"posix\""]
optional-dependencies.Fast_Path = ["lib @ https://example.invalid/lib.zip#subdirectory=a ; os_name == 'nt'"]
[dependency-groups]
all = [{include-group = "lint"}, {include-group = "all"}]
lint = ["ruff"]
[tool.poetry.group.docs.dependencies]
flax = {version = "^0.8", extras = ["all"], markers = "os_name == 'nt'"}
chex = {git = "https://example.invalid/chex", tag = "v1"}
"""
    pins = "numpy=>1\nsix==1.16  # why\ngit+https://example.invalid/x\n--pre"
    files = {"pyproject.toml": pyproject, "requirements.txt": pins}
    root = write(files)
    found = {each.name: each for each in Project(str(root)).requirements()}

    def described(each):
        span = files[each.place.partition(":")[0]][each.start : each.end]
        return span, each.extras, each.marker, each.url, each.group.kind

    assert {name: described(each) for name, each in found.items()} == {
        "jax": (">= 0.5", ("cuda12", "k8s"), 'os_name == "posix"', "", "list"),
        "lib": ("", (), "os_name == 'nt'", "https://example.invalid/lib.zip#subdirectory=a", "extra"),
        "ruff": ("", (), "", "", "group"),
        "flax": ("^0.8", ("all",), "os_name == 'nt'", "", "group"),
        "chex": ("", (), "", "git+https://example.invalid/chex@v1", "group"),
        "numpy": ("=>1", (), "", "", "list"),
        "six": ("==1.16", (), "", "", "list"),
    }
    assert [found[name].group.name for name in ("lib", "ruff", "flax")] == ["fast-path", "lint", "docs"]
    assert found["flax"].pep_508 == "flax[all]>=0.8,<0.9 ; os_name == 'nt'"
    assert found["numpy"].frozen
