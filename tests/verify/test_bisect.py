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


def causes(report):
    return [
        tuple(each[key] for key in ("line", "package", "last_working", "fails_from"))
        for each in report["causes"]
    ]


def test_a_cause_that_the_catalog_knows_takes_two_runs(repository):
    repository.write({"run.py": "import jax\njax.config.update('jax_enable_memories', True)"})
    arguments = {"command": ["python", "run.py"], "jax": ["0.4.35", "0.5.1"]}
    _, guessed = repository.verify(**arguments)
    _, found = repository.verify("--bisect", **arguments)
    assert causes(guessed) == causes(found) == [(2, "jax", "0.4.38", "0.5.0")]
    assert [(len(each["runs"]), each["causes"][0]["confirmed"]) for each in (guessed, found)] == [
        (2, False),
        (4, True),
    ]


def test_each_cause_is_pursued_past_an_unrelated_failure(repository):
    tests = """
        import importlib.metadata
        JAX = importlib.metadata.version("jax")
        def test_first(): assert JAX < "0.4.38"
        def test_second():
            if JAX in ("0.4.37", "0.4.38"): raise OverflowError
            assert JAX < "0.5.1"
        def test_fine(): pass
    """
    repository.write({"test_a.py": tests})
    _, report = repository.verify("--bisect", jax=["0.4.35", "0.5.1"])
    assert causes(report) == [(4, "jax", "0.4.37", "0.4.38"), (7, "jax", "0.5.0", "0.5.1")]
    searching = [run for run in report["runs"] if "search" in (run["purpose"] or "")]
    assert {run["passed"] + run["failed"] for run in searching} == {1}


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ("sys.version_info < (3, 12)", ("python", "3.11", "3.12")),
        ("importlib.metadata.version('numpy') < '2.2.1'", ("numpy", "2.2.0", "2.2.1")),
    ],
)
def test_python_and_other_packages_are_suspects_too(repository, check, cause):
    repository.write({"run.py": f"import importlib.metadata, sys\nassert {check}"})
    _, report = repository.verify("--bisect", command=["python", "run.py"], jax=["0.4.38", "0.5.0"])
    assert causes(report) == [(2, *cause)]


def test_an_exit_with_no_traceback_is_placed_at_the_flag_that_it_names(repository):
    script = "import os\nos.environ['XLA_FLAGS'] = '--xla_no_such_flag=true'\nimport jax\njax.numpy.ones(1)"
    repository.write({"run.py": script})
    _, report = repository.verify(command=["python", "run.py"])
    assert [(each["path"], each["line"]) for each in report["causes"]] == [("run.py", 2)]


def test_an_unrelated_warning_on_the_same_line_is_not_the_same_failure(repository):
    script = """
        import importlib.metadata
        JAX = importlib.metadata.version("jax")
        said = "unmaintained" if JAX >= "0.5.1" else "old NumPy" if JAX >= "0.4.38" else None
        if said: raise DeprecationWarning(said)
    """
    repository.write({"run.py": script})
    _, report = repository.verify("--bisect", command=["python", "run.py"], jax=["0.4.35", "0.5.1"])
    assert [cause["fails_from"] for cause in report["causes"]] == ["0.5.1"]
