import pytest

pytestmark = pytest.mark.releases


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
