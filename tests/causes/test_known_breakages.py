"""A few of the cases that benchmarks/causes.py scores."""

import pytest

from benchmarks.causes import cases, score


@pytest.mark.releases
@pytest.mark.parametrize("name", ["mismatch_haiku_too_new", "silent_prng_stream"])
def test_it_gets_its_line_and_package(name):
    found = score(cases()[name])
    assert found.verdict == "right", found.detail
    assert found.extra_runs <= 2
