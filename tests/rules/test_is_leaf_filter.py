from pathlib import Path

import pytest
from running import check

HEAD = """\
import jax
import jax.numpy as jnp
from flax import nnx
from jax import tree_util as jtu
def is_param(x):
    return isinstance(x, nnx.Param)
mixed = {"scale": nnx.Param(2.0), "steps": 10}
"""


def findings(body):
    return check(HEAD + body, select=("is-leaf-filter",))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("jax.tree.map(lambda x: x.value, mixed, is_leaf=is_param)", "warning"),
        (
            "jtu.tree_map(lambda x: x.value, [nnx.Param(1), jnp.ones(2)], is_leaf=lambda y: is_param(y))",
            "warning",
        ),
        ("jtu.tree_map_with_path(lambda path, x: x.value, mixed, is_leaf=is_param)", "warning"),
        ("def get(x):\n    return x.value\njax.tree.map(get, mixed, is_leaf=is_param)", "warning"),
        ("jax.tree.map(lambda x: x[0], [(1, 2), 3], is_leaf=lambda x: type(x) is tuple)", "warning"),
        (
            "jax.tree.map(lambda x: x.value, state, is_leaf=lambda x: isinstance(x, nnx.VariableState))",
            None,
        ),
        (
            "t = {'a': nnx.Param(1)}\nt['n'] = 3\njax.tree.map(lambda x: x.value, t, is_leaf=is_param)",
            "warning",
        ),
        ("t = {'a': nnx.Param(1)}\njax.tree.map(lambda x: x.value, t, is_leaf=is_param)\nt['n'] = 3", None),
        ("def f(n, t): return jax.tree.map(lambda x: x.value, t, is_leaf=is_param)\nf(1, mixed)", "warning"),
        (
            "def f(n, t): return jax.tree.map(lambda x: x.value, t, is_leaf=is_param)\nf(1, t=mixed)",
            "warning",
        ),
        ("def f(n, t): return jax.tree.map(lambda x: x.value, t, is_leaf=is_param)\nf(mixed, state)", None),
        ("jax.tree.map(lambda x: x.value if is_param(x) else x, mixed, is_leaf=is_param)", None),
        ("jax.tree.map(lambda x: getattr(x, 'value', x), mixed, is_leaf=is_param)", None),
        ("jax.tree.map(lambda x: x.shape, mixed, is_leaf=is_param)", None),
        ("jax.tree.map(lambda x: x.value, [nnx.Param(1), None], is_leaf=is_param)", None),
        (
            "jax.tree.map(lambda x: x.value, nnx.state(m), is_leaf=lambda x: isinstance(x, nnx.Variable))",
            None,
        ),
        ("jax.tree.map(lambda x: x.value, jax.tree.map(lambda y: nnx.Param(y), t), is_leaf=is_param)", None),
        ("jax.tree.map(lambda x: x[0], pairs, is_leaf=lambda x: isinstance(x, tuple))", None),
        ("jax.tree.map(lambda x: x.value, mixed, is_leaf=lambda x: x is None)", None),
        ("def get(x: nnx.Param):\n    return x.value\njax.tree.map(get, state, is_leaf=is_param)", None),
    ],
)
def test_severity(body, expected):
    assert [each.severity for each in findings(body)] == ([expected] if expected else [])


def test_the_message_explains_and_shows_both_ways_out():
    (finding,) = findings("jax.tree.map(lambda x: x.value, mixed, is_leaf=is_param)")
    for part in ("only stops descent", "`10`", "if isinstance(x, nnx.Param) else x", "where=nnx.Param"):
        assert part in finding.message


def test_a_variable_state_beside_a_plain_leaf():
    source = (Path(__file__).parents[1] / "data/cases/other/nnx_is_leaf_as_filter.py").read_bytes()
    found = check(source, "flax==0.10.6", select=("is-leaf-filter",))
    assert [(each.line, each.severity) for each in found] == [(5, "warning")]
