import os
import signal
import subprocess
import sys
import time

import pytest

from jaxup.errors import JaxupError
from jaxup.runs import environments, resolution

BUILD = "from jaxup.runs.environments import *; print(release_python('jax', '0.4.25'))"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("JAXUP_CACHE_DIR", str(tmp_path / "a cache"))
    return tmp_path / "a cache" / "environments"


def folders(cache):
    return [path for path in cache.glob("*") if path.is_dir()]


def start():
    return subprocess.Popen([sys.executable, "-c", BUILD], stdout=subprocess.PIPE, text=True)


@pytest.mark.parametrize(("library", "version"), [("torch", "2.0"), ("jax", "../up")])
def test_bad_requests_are_refused(cache, library, version):
    with pytest.raises(JaxupError, match="is not a"):
        environments.environment(library, version)


@pytest.mark.releases
def test_two_runs_share_one_environment_which_can_be_listed_and_cleared(cache):
    runs = [start(), start()]
    (python,) = {run.communicate()[0].strip() for run in runs}
    (built,) = environments.cached()
    assert str(built.python) == python and folders(cache) == [built.path]
    assert (built.packages["jaxlib"], built.packages["numpy"]) == ("0.4.25", "1.26.4")
    assert environments.clear() == 1
    assert not folders(cache)


@pytest.mark.releases
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_build_is_never_used(cache, ending):
    run = start()
    while not list(cache.glob("*.partial*/environment")) and run.poll() is None:
        time.sleep(0.001)
    run.send_signal(ending)
    run.communicate()
    assert not environments.cached()
    assert ending == signal.SIGKILL or not folders(cache)
    built = environments.environment("jax", "0.4.25")
    assert environments.cached() == [built]


@pytest.mark.releases
def test_added_requirements_keep_the_release_and_its_caps(cache):
    built = environments.environment("jax", "0.4.25", contemporaries=(), requirements=["numpy<1.26", "six"])
    assert built.packages["numpy"].startswith("1.25") and "six" in built.packages
    assert built.packages["jax"] == "0.4.25"


@pytest.mark.releases
@pytest.mark.parametrize(
    ("version", "options", "cause"),
    [
        ("99", {}, "has no jax 99"),
        ("0.4.16", {}, "jaxlib==0.4.16"),
        ("0.4.25", {"python": "<3"}, "no Python"),
        ("0.4.25", {"requirements": ["numpy>=2"]}, "numpy"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_nothing(cache, version, options, cause):
    with pytest.raises(JaxupError, match=cause) as raised:
        environments.environment("jax", version, **options)
    assert "\n" not in str(raised.value)
    assert not folders(cache)


@pytest.mark.releases
@pytest.mark.parametrize("dated", [True, False])
def test_flax_gets_a_jax_of_its_time_even_from_an_index_without_dates(dated, monkeypatch):
    if not dated:
        monkeypatch.setattr(resolution, "published_by", lambda library, version: None)
    chosen = resolution.pins("flax", "0.8.1")
    assert {"jax==0.4.24", "jaxlib==0.4.24", "numpy==1.26.4"} <= set(chosen.resolved)


@pytest.mark.releases
def test_a_build_deletes_the_environments_that_went_unused(cache):
    unused, recent = cache / "unused", cache / "recent"
    for folder in (unused, recent):
        folder.mkdir(parents=True)
        folder.with_suffix(".lock").touch()
    os.utime(unused, (0, 0))
    environments.release_python("jax", "0.4.38")
    assert (unused.exists(), recent.exists()) == (False, True)
