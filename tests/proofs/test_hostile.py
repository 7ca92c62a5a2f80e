"""The hostile variants of an example, and the verdict on them."""

import pytest

from tools.proofs.claims import all_claims
from tools.proofs.hostile import MAY_START_RAISING, MAY_STOP_RAISING, variants
from tools.proofs.judging import hostile_faults
from tools.proofs.planning import Proof, Release, Trial, Variant
from tools.proofs.running import Outcome

CLAIMS = {claim.name: claim for claim in all_claims()}
RAISES = Outcome(error="TypeError: no")


def test_variants_give_none_the_old_default_and_hidden_keywords():
    claim = CLAIMS["jax.random.shuffle"]
    scripts = "\n".join(variants(claim, claim.works))
    for call in ("shuffle(key, None)", "shuffle(key, x, axis=0)", "shuffle(key, x, **hostile[0])"):
        assert call in scripts


def test_each_exception_is_for_an_entry():
    assert {*MAY_START_RAISING, *MAY_STOP_RAISING} <= {claim.subject for claim in CLAIMS.values()}


@pytest.mark.parametrize(
    ("before", "after", "is_fault"),
    [
        (Outcome(1), Outcome(1), False),
        (RAISES, Outcome(error="ValueError: no"), False),
        (Outcome(1), Outcome(2), True),
        (Outcome(1), RAISES, True),
        (RAISES, Outcome(1), True),
    ],
)
def test_a_safe_fix_keeps_values_and_errors(before, after, is_fault):
    old, new = (Trial(Release("jax", "0.4.25"), script, False) for script in ("old", "new"))
    proof = Proof(CLAIMS["jax.random.shuffle"], old, None, (), (Variant(old, new, False),))
    assert any(hostile_faults(proof, {old: before, new: after})) == is_fault
