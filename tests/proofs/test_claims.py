"""What must hold for every written entry, as far as it can be told without running a release."""

import ast

import pytest

from tools.proofs import old_releases
from tools.proofs.claims import all_claims, script
from tools.proofs.planning import release_before

CLAIMS = all_claims()


def sets_result(example):
    names = (node for node in ast.walk(ast.parse(example)) if isinstance(node, ast.Name))
    return any(name.id == "result" and isinstance(name.ctx, ast.Store) for name in names)


def test_every_entry_has_an_example():
    assert [claim.name for claim in CLAIMS if not sets_result(claim.example)] == []
    assert [claim.name for claim in CLAIMS if claim.way_back and not sets_result(claim.way_back)] == []


def test_exactly_the_examples_of_old_releases_are_recorded():
    needed = {(str(r), script(c.example)) for c in CLAIMS for r in [release_before(c)] if r.is_old}
    recorded = {(release, text) for release, results in old_releases.recorded().items() for text in results}
    assert needed == recorded, "run `python -m tools.proofs --record`"


@pytest.mark.parametrize(
    ("example", "imports"),
    [
        ("result = jnp.ones(2)", ["import jax.numpy as jnp"]),
        ("result = jax.numpy.ones(2) + np.pi", ["import numpy as np", "import jax"]),
        ("from jax.numpy import ones\nresult = ones(2)", []),
        ("import jax.extend\nresult = jax.extend.core", ["import jax"]),
        ("os.environ['A'] = '1'\nimport jax\nresult = jax.devices()", ["import os"]),
        ("from flax import linen as nn\nresult = nn.relu", []),
    ],
)
def test_an_example_gets_only_the_imports_that_it_lacks(example, imports):
    assert script(example) == "\n".join([*imports, example, ""])
