import pytest

from jaxup.runs.outcomes import CaseOutcome, CommandRun
from jaxup.verify.bisection import bisect

RELEASES = [f"0.{minor}.0" for minor in range(9)]


@pytest.mark.releases
def test_recorded_random_draws(repository):
    repository.write(
        {
            "test_draws.py": """
                import jax
                def test_always_failed(): assert False
                def test_recorded(): assert int(jax.random.split(jax.random.PRNGKey(0))[0, 0]) == 4146024105
            """
        }
    )
    status, report = repository.verify("--bisect", jax=["0.4.38", "0.5.1"])
    assert (status, report["first_failing"]) == (1, "0.5.0")
    assert report["bisect"]["tests"] == ["test_draws.py::test_recorded"]
    explaining = [list(flip["options"]) for flip in report["bisect"]["defaults"] if flip["explains"]]
    assert explaining == [["jax_threefry_partitionable"]]
    assert [(each["path"], each["rule"]) for each in report["bisect"]["findings"]] == [
        ("test_draws.py", "behaviour")
    ]


def search(first_bad, unusable=(), first_good=""):
    def run_on(jax):
        if jax in unusable:
            return CommandRun(jax, "working", None, problem="no wheel")
        return CommandRun(
            jax, "working", None, {"t": CaseOutcome("passed" if first_good <= jax < first_bad else "failed")}
        )

    return bisect(RELEASES, run_on(RELEASES[0]), run_on(RELEASES[-1]), run_on)


@pytest.mark.parametrize("first_bad", RELEASES)
def test_finds_any_release(first_bad):
    assert search(first_bad).first_failing.jax == first_bad


def test_code_that_is_too_new_for_the_oldest_release():
    assert search("0.4.0", first_good="0.2.0").first_failing.jax == "0.4.0"


def test_nothing_fails():
    assert search("1.0").first_failing is None


def test_releases_that_cannot_run_widen_the_answer():
    found = search("0.4.0", unusable=["0.1.0", "0.4.0"])
    assert (found.last_passing.jax, found.untried, found.first_failing.jax) == ("0.3.0", ["0.4.0"], "0.5.0")
