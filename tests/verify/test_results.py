import pytest

pytestmark = pytest.mark.releases

SCRIPT = {"command": ["python", "run.py"]}


def test_the_random_stream_is_reported_once_and_hides_nothing(repository):
    script = """
        import jax
        first, second = (jax.random.normal(key, (3,)) for key in jax.random.split(jax.random.PRNGKey(0)))
        total = first + second
        print(jax.numpy.argsort(total))
        version = jax.numpy.full(2, jax.version._version_as_tuple(jax.__version__)[2] == 1)
    """
    repository.write({"run.py": script})
    status, report = repository.verify("--compare-results", "--bisect", jax=["0.4.38", "0.5.1"], **SCRIPT)
    assert (status, report["settings"]) == (1, {"jax_threefry_partitionable": False})
    assert [(each["line"], each["package"], each["fails_from"]) for each in report["causes"]] == [
        (3, "jax", "0.5.0"),
        (6, "jax", "0.5.1"),
    ]


def test_an_edit_that_changes_a_result_and_the_tolerance(repository):
    script = "import math\nprint('loss', math.sqrt({}))"
    repository.commit({"run.py": script.format(2)})
    status, text, _ = repository.run("--base=HEAD", "--compare-results", output="full", **SCRIPT)
    assert status == 0 and "The results agree." in text

    repository.write({"run.py": script.format(2.01)})
    status, report = repository.verify("--base=HEAD", "--compare-results", **SCRIPT)
    assert (status, [(each["line"], each["package"]) for each in report["causes"]]) == (1, [(2, None)])
    assert repository.verify("--base=HEAD", "--compare-results", "--rtol=0.1", **SCRIPT)[0] == 0


def test_noise_is_blamed_on_nothing(repository):
    repository.commit({"run.py": "import math, random\nprint(math.sqrt(2))\nprint(random.random())"})
    status, report = repository.verify("--base=HEAD", "--compare-results", **SCRIPT)
    assert (status, report["causes"]) == (0, [])
    text = repository.run("--base=HEAD", "--compare-results", output="full", **SCRIPT)[1]
    assert "The results agree, apart from what differs from run to run." in text
    assert [each["line"] for each in report["compared"][0]["noise"]] == [3]


def test_an_endless_run_is_compared_as_far_as_it_got(repository):
    script = (
        "import itertools, math, time\nfor n in itertools.count():\n print(math.sqrt(n)); time.sleep(0.01)"
    )
    repository.commit({"run.py": script})
    status, text, _ = repository.run(
        "--base=HEAD", "--compare-results", "--timeout=2", output="full", **SCRIPT
    )
    assert status == 0
    assert "as far as both sides got" in text and "run.py:3" in text


@pytest.mark.parametrize(
    ("base", "cause"), [("print(1); 1 / 0", "nothing to compare with"), ("pass", "could be compared")]
)
def test_results_that_were_not_compared_do_not_agree(repository, base, cause):
    repository.commit({"run.py": base})
    repository.write({"run.py": "print(1)"})
    status, report = repository.verify("--base=HEAD", "--compare-results", **SCRIPT)
    assert status == 2
    assert cause in report["could_not_run"][0]


def test_a_base_that_fails_on_the_old_release_gives_way_to_the_working_tree(repository):
    repository.commit({"run.py": "1 / 0"})
    repository.write({"run.py": "import importlib.metadata as m\nprint(m.version('jax') < '0.5')"})
    status, report = repository.verify("--base=HEAD", "--compare-results", jax=["0.4.38", "0.5.0"], **SCRIPT)
    assert (status, [each["line"] for each in report["causes"]]) == (1, [2])
