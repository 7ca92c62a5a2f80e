"""The search, in a made-up world in which each package has a release every so many days."""

from datetime import datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from jaxup.causes.search import BoundarySearch, Sighting
from jaxup.runs.locks import Lock

PERIODS = {"jax": 30, "flax": 45, "numpy": 70, "gym": 11, "six": 400}
START, DAYS = datetime(2023, 1, 1), 1200


class World:
    dates = (START, START + timedelta(days=DAYS))

    def at(self, date):
        return Lock("3.11", {name: str((date - START).days // period) for name, period in PERIODS.items()})

    def with_release(self, lock, package, version):
        return lock._replace(packages={**lock.packages, package: version})

    def releases_between(self, package, old, new):
        return map(str, range(int(old) + 1, int(new)))


def search(judge):
    """What is found, and in how many runs."""
    runs = set()

    def probe(lock):
        runs.add(tuple(lock.pins))
        return judge({name: int(version) for name, version in lock.packages.items()})

    world = World()
    found = BoundarySearch(world, *map(world.at, world.dates), probe, ["jax"]).bisect()
    return (found.package, int(found.last_working), int(found.fails_from)), len(runs)


def present_if(condition):
    return Sighting.PRESENT if condition else Sighting.ABSENT


releases = st.sampled_from([(name, n + 1) for name, period in PERIODS.items() for n in range(DAYS // period)])


@settings(derandomize=True, deadline=None)
@given(releases)
def test_any_release_of_any_package_is_found(release):
    package, first = release
    found, runs = search(lambda versions: present_if(versions[package] >= first))
    assert found == (package, first - 1, first)
    assert runs <= 13


@settings(derandomize=True, deadline=None)
@given(releases, releases)
def test_of_two_that_break_only_together_one_is_named(one, other):
    found, _ = search(
        lambda versions: present_if(all(versions[name] >= first for name, first in (one, other)))
    )
    assert found in [(name, first - 1, first) for name, first in (one, other)]


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 40), st.integers(1, 39), st.integers(1, 6))
def test_a_stretch_without_evidence_is_not_blamed(first, start, length):
    masked = range(start, min(start + length, 40))

    def judge(versions):
        return Sighting.NONE if versions["jax"] in masked else present_if(versions["jax"] >= first)

    (package, last_working, fails_from), _ = search(judge)
    assert package == "jax" and last_working < first <= fails_from
    assert all(each in masked for each in range(last_working + 1, fails_from))


def test_an_error_that_changes_its_class_later_is_one_cause():
    def judge(versions):
        return Sighting.OTHER_ERROR if 10 <= versions["jax"] < 30 else present_if(versions["jax"] >= 30)

    assert search(judge)[0] == ("jax", 9, 10)
