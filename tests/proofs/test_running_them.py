"""A few whole proofs. `python -m tools.proofs` runs them all."""

import pytest

from tools.proofs import old_releases
from tools.proofs.__main__ import main

pytestmark = pytest.mark.releases


def test_without_micromamba_the_old_side_comes_from_the_record(monkeypatch, capsys):
    monkeypatch.setattr(old_releases, "can_install", lambda: False)
    assert main(["jax.ops.index_update"]) == 0
    output = capsys.readouterr().out
    assert "1 proven, 0 failed" in output
    assert "old side not run for 1" in output
