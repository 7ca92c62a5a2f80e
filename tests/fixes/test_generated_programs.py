"""A sample of what `python -m tools.programs` runs at length."""

from collections import Counter

import pytest

from tools.programs.__main__ import faults
from tools.programs.generator import generate


def test_a_seed_gives_one_program():
    assert generate(7, "0.4.25") == generate(7, "0.4.25") != generate(8, "0.4.25")


@pytest.mark.releases
@pytest.mark.parametrize("release", ["0.4.25", "0.8.2"])
def test_programs_behave_the_same_after_their_safe_fixes(release, tmp_path):
    counts = Counter()
    assert faults(release, range(80), tmp_path, counts) == []
    assert counts["ran to their end"] > 60
    assert counts["changed by `fix`"] > 30
