"""A safe fix leaves what a project prints alone, and hides no fault."""

import shutil
from pathlib import Path

import pytest
import tomllib
from running import NEWEST

from jaxup import api
from tools.programs.running import compare, outputs, write_project

FOLDER = Path(__file__).parents[1] / "data" / "cases"
STILL_FIXED = {
    "getattr_registry",
    "global_lazy_jnp",
    "hydra_yaml",
    "jax_is_flag",
    "local_import_cond_top",
    "mock_black",
    "mock_fstring",
    "quantile_interp",
    "unzip2_ragged",
}


def floor_of(project):
    (requirement,) = tomllib.loads((project / "pyproject.toml").read_text())["project"]["dependencies"]
    return requirement.removeprefix("jax>=")


PROJECTS = {project: floor_of(project) for project in sorted((FOLDER / "kept").iterdir())}


@pytest.mark.releases
@pytest.mark.parametrize("floor", sorted(set(PROJECTS.values())))
def test_a_project_prints_the_same_on_its_floor(floor, tmp_path):
    copies = [shutil.copytree(each, tmp_path / each.name) for each in PROJECTS if PROJECTS[each] == floor]
    for each in compare(floor, copies):
        assert "raises" not in each.before
        assert (each.folder.name, each.after) == (each.folder.name, each.before)
        assert each.report.fixed if each.folder.name in STILL_FIXED else each.report.findings


@pytest.mark.releases
@pytest.mark.parametrize("script", sorted((FOLDER / "half_fixed").iterdir()), ids=lambda path: path.stem)
def test_a_script_runs_on_the_newest_release_or_keeps_a_finding(script, tmp_path):
    write_project(tmp_path, {"main.py": script.read_text()})
    report = api.fix(tmp_path, target=NEWEST)
    assert report.findings or "raises" not in outputs("0.12.2", [tmp_path], 1)[0]
