import subprocess
import sys

import pytest
from running import project_at

from jaxup import catalog
from jaxup.errors import JaxupError
from jaxup.project.target import targets_for

JAX = catalog.library("jax")
LOCK = '[[package]]\nname = "jax"\nversion = "{}"\n'


def installed(version, name="jax"):
    return {f".venv/lib/python3.12/site-packages/{name}-{version}.dist-info/METADATA": ""}


def depends(*requirements):
    return {"pyproject.toml": f"[project]\ndependencies = {list(requirements)}\n"}


def target(*specs, folder=".", python=None):
    return targets_for(project_at(folder), specs, python)[0]


def test_each_source_yields_to_the_one_before(write):
    write({"empty/lib/python3.12/site-packages/a.py": ""})
    assert target(python="empty").releases == JAX.newest
    for files, floor, source in [
        (installed("0.7.0"), "0.7.0", "installed"),
        ({"uv.lock": LOCK.format("0.6.2") + LOCK.format("0.8.0")}, "0.6.2", "uv.lock"),
        ({"requirements-docs.txt": "jax==0.6.0"}, "0.6.0", "requirements-docs.txt:1"),
        ({"requirements.txt": "jax==0.5.0"}, "0.5.0", "requirements.txt:1"),
        ({"setup.cfg": "[options]\ninstall_requires = jax>=0.5.3"}, "0.5.3", "setup.cfg:2"),
        ({"pyproject.toml": "[tool.jaxup]\ntarget = ['jax>=0.4.38']"}, "0.4.38", "[tool.jaxup]"),
    ]:
        write(files)
        assert (target().releases, target().notices) == (JAX.since(floor), ())
        assert source in target().source
    assert JAX.names(target("jax==0.4.30").releases) == ("0.4.30",)


@pytest.mark.parametrize(
    ("requirements", "expected"),
    [
        (["jax>=0.4.25,<0.5,!=0.4.36"], ">=0.4.25,!=0.4.36"),
        (["jax==0.4.25"], ">=0.4.25"),
        (["jax~=0.4.25"], ">=0.4.25"),
        (["jax==0.5.*"], ">=0.5"),
        (["jax>0.4.25"], ">=0.4.26"),
        (["jax>=0.1.55"], ""),
        (["jax", "jaxlib>=0.4.25"], ">=0.4.25"),
        (["jax>=0.4.25", "jax[cpu]>=0.4.30"], ">=0.4.30"),
        (["jax>=0.4.25", "jax>=0.6; python_version>='3.12'"], ">=0.4.25"),
        (["jax>=0.6; python_version>='3.12'", "jax>=0.4.25; python_version<'3.12'"], ">=0.4.25"),
    ],
)
def test_a_declared_floor_runs_through_the_newest(write, requirements, expected):
    write(depends(*requirements))
    assert target().releases == JAX.matching(expected)


def test_holes_are_kept_when_the_floor_comes_from_elsewhere(write):
    write({**depends("jax!=0.4.36"), "uv.lock": LOCK.format("0.4.30")})
    assert target().releases == JAX.matching(">=0.4.30,!=0.4.36")


def test_nested_projects(write):
    write(
        {
            **depends("jax>=0.5"),
            "own/setup.py": "setup(install_requires=['jax>=0.4.25'])",
            "bare/setup.py": "",
        }
    )
    assert target(folder="own").releases == JAX.since("0.4.25")
    assert target(folder="bare").releases == JAX.since("0.5")


def test_each_library_is_chosen_by_itself(write):
    write(depends("jax>=0.5", "flax>=0.8.0"))
    chosen = {each.library.name: each for each in targets_for(project_at("."), ["JAX >= 0.6", "jaxlib<0.7"])}
    assert list(chosen) == [library.name for library in catalog.libraries()]
    assert chosen["jax"].releases == JAX.matching(">=0.6,<0.7")
    assert chosen["flax"].releases == catalog.library("flax").since("0.8.0")


@pytest.mark.parametrize(
    ("files", "specs"),
    [
        ({}, ["jax==99.0"]),
        ({}, [f"jax>{JAX.releases[-1]}"]),
        (depends("jax>=99"), []),
        ({"uv.lock": LOCK.format("99.0")}, []),
        (installed("99.0.dev20990101+abc"), []),
        ({**installed("99.0"), **depends("jax>=0.5")}, []),
        (installed("99.0"), ["jax>=0.5"]),
    ],
)
def test_a_release_beyond_the_catalog_is_noticed(write, files, specs):
    write(files)
    (notice,) = target(*specs).notices
    assert "newer than the catalog" in notice
    assert target(*specs).releases & JAX.newest


def test_an_installed_release_outside_the_target_is_no_concern(write):
    write(installed("99.0"))
    assert target("jax==0.5.0").notices == ()


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("0.4.38", "names no library"),
        ("", "names no library"),
        ("jax", "in quotes"),
        ("jxa>=0.5", "did you mean 'jax'"),
        ("jax=>0.5", "is not valid"),
        ("jax>=0.5,flax>=0.8", "one for each library"),
        ("jax==0.4.99", "matches no known release"),
        ("jax>=0.6,<0.5", "matches no known release"),
        ("jax>=99,<98", "matches no known release"),
    ],
)
def test_a_bad_target_is_one_line(write, spec, cause):
    with pytest.raises(JaxupError, match=rf"^--target .*{cause}.*\Z"):
        target(spec)


def test_slow_libraries_stay_unloaded(write):
    write({**depends("jax>=0.5"), ".gitignore": "*.log\n__pycache__/\n", "a.py": ""})
    script = """
import sys
from jaxup.project.files import find_files
from jaxup.project.target import targets_for
targets_for(find_files([])[0][0].project)
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"pathspec", "packaging.requirements", "subprocess"}.isdisjoint(loaded)
