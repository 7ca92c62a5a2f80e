import copy
import pickle
import random

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tree.samples import Layer, Point, assert_same, nested, required, seeded, trees

from jaxup import tree
from jaxup.tree import HOLE

filters = st.sampled_from(
    [int, np.ndarray, Point, Layer, dict, type(None), lambda x: isinstance(x, str), tree.path("**/a")]
)


@seeded
@given(trees, st.lists(filters, max_size=3), st.integers(0, 9))
def test_the_parts_combine_in_any_order_and_grouping(value, wheres, seed):
    parts = list(tree.partition(value, *wheres))
    assert len(parts) == len(wheres) + 1
    assert len(jax.tree.leaves(parts)) == len(jax.tree.leaves(value))
    random.Random(seed).shuffle(parts)
    assert_same(tree.combine(*parts), value)
    assert_same(tree.combine(tree.combine(*parts[:2]), *parts[2:]), value)


@seeded
@given(trees, st.lists(filters, max_size=3))
def test_the_fast_path_agrees_with_the_walk(value, wheres):
    *walked, _, remainder = tree.partition(value, *wheres, tree.path("nothing"))
    assert_same(tree.partition(value, *wheres), (*walked, remainder))


def test_the_first_match_wins_and_the_remainder_is_last():
    assert tree.partition([True, 1, "a", None], bool, int) == (
        [True, HOLE, HOLE, None],
        [HOLE, 1, HOLE, None],
        [HOLE, HOLE, "a", None],
    )


def test_a_matching_node_goes_to_one_part_whole():
    value = {"a": Point(1, 2), "b": Point(3, 4), "c": 5}
    assert tree.partition(value, tree.path("a/**"), lambda x: x > 0, Point)[:3] == (
        {"a": Point(1, 2), "b": HOLE, "c": HOLE},
        {"a": HOLE, "b": HOLE, "c": 5},
        {"a": HOLE, "b": Point(3, 4), "c": HOLE},
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [(1, 2), (1, 1), (None, 1), (1, [HOLE]), ([HOLE], [HOLE, 1]), ({"x": HOLE}, {"y": 1}), ([HOLE], (1,))],
)
def test_a_conflict_names_its_path_and_parts(one, other):
    with pytest.raises(ValueError, match=r"conflict at tree\['a'\]: parts\[0\] has .* and parts\[2\] has"):
        tree.combine({"a": one}, {"a": HOLE}, {"a": other})


def test_parts_can_be_copied_and_pickled():
    parts = tree.partition([1, "a", None], int)
    assert tree.combine(*pickle.loads(pickle.dumps(copy.deepcopy(parts)))) == [1, "a", None]


def test_deeper_than_jax_goes():
    value = nested(5_000, [1, "a"])
    assert not tree.diff(tree.combine(*tree.partition(value, int)), value)


def test_parts_pass_through_jit_grad_and_vmap():
    weights, rest = tree.partition({"w": jnp.array([1.0, 2.0]), "act": jnp.square, "b": None}, jax.Array)

    def loss(weights):
        whole = tree.combine(rest, *tree.partition(weights, lambda x: x.ndim > 0))
        return whole["act"](whole["w"])

    gradients = tree.combine(jax.jit(jax.vmap(jax.grad(loss)))(weights), rest)
    assert (gradients["w"].tolist(), gradients["act"], gradients["b"]) == ([2.0, 4.0], jnp.square, None)


def test_training_one_part_of_an_equinox_model_with_optax():
    equinox, optax = required("equinox"), required("optax")
    model = equinox.nn.MLP(1, 1, 2, 1, key=jax.random.PRNGKey(0))
    biases, frozen = tree.partition(model, tree.path("layers/*/bias"))
    optimizer = optax.adam(0.1)
    gradients = jax.grad(lambda part: tree.combine(part, frozen)(jnp.ones(1))[0])(biases)
    updates, state = optimizer.update(gradients, optimizer.init(biases))
    trained = tree.combine(frozen, optax.apply_updates(biases, updates))
    assert trained.layers[1].weight is model.layers[1].weight
    assert jnp.allclose(trained.layers[1].bias, model.layers[1].bias - 0.1, atol=1e-4)
    assert len(tree.select(state, tree.path("0/mu"))) == 2
    assert not tree.diff(trained, model)


@pytest.mark.parametrize("kind", [tuple, dict])
def test_a_node_that_unpacks_its_children_comes_back(kind):
    parts = tree.partition([jax.tree_util.Partial(max, 1, default=4), (2, 3)], kind)
    function, pair = tree.combine(*parts)
    assert (function.args, function.keywords, pair) == ((1,), {"default": 4}, (2, 3))
    assert sorted(jax.tree.leaves(parts)) == [1, 2, 3, 4]
