"""A fix is safe only if it sees all that it changes."""

import pytest
from running import assert_fixed, assert_left_alone, check

CLIP = "import jax\nimport jax.numpy as jnp\nfrom functools import partial\n"
SHARD_MAP = "from functools import partial\nfrom jax.experimental.shard_map import shard_map\n"
SPECS = "mesh=m, in_specs=i, out_specs=o"


def safety(source, *target):
    fix = check(source, *target)[0].fix
    return fix and fix.safety


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("jnp.clip(x, a_max=2, **options)", "unsafe"),
        ("jnp.clip(x, a_max=2, **{'a_min': 1})", "safe"),
        ("jax.tree.map(partial(jnp.clip, a_max=2), x)", "safe"),
        ("low = partial(jnp.clip, a_max=2)\nlow(x)\njax.jit(low)(y)", "safe"),
        ("low = partial(jnp.clip, a_max=2)\nlow(x, a_max=3)", None),
        ("self.low = partial(jnp.clip, a_max=2)", "unsafe"),
    ],
)
def test_a_keyword_beside_arguments_that_are_out_of_sight(call, expected):
    assert safety(f"{CLIP}{call}\n") == expected


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        (f"@partial(shard_map, {SPECS}, check_rep=False)\ndef f(x): ...", "safe"),
        ("smap = partial(shard_map, mesh=m)\nsmap(f, in_specs=i, out_specs=o)", "safe"),
        ("smap = partial(shard_map, mesh=m)\nsmap(f, in_specs=i, out_specs=o, check_rep=False)", None),
        ("smap = partial(shard_map, f)\nsmap(m, i, o)", None),
        ("register(partial(shard_map, mesh=m))", "unsafe"),
        (f"shard_map(f, {SPECS}, **options)", "unsafe"),
        ("__all__ = ['shard_map']", "unsafe"),
    ],
)
def test_a_move_that_changes_the_signature(use, expected):
    assert safety(f"{SHARD_MAP}{use}\n", "jax>=0.8.2") == expected


def test_a_call_whose_positions_once_meant_something_else():
    assert safety("import jax\njax.core.unmapped_aval(2, 'i', 0, aval)\n") == "unsafe"
    assert safety("import jax\njax.core.unmapped_aval(2, 0, aval)\n") == "safe"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("x = jnp.ones(3) * 2\nx.device_buffers", "safe"),
        ("def f(x: jax.Array): return x.device_buffers", "unsafe"),
        ("def f(x: jax.Array): return x.device()", "unsafe"),
        ("x = jax.pmap(f)(y)\nx.device_buffers", None),
    ],
)
def test_members_that_differ_for_an_array_on_many_devices(source, expected):
    assert safety(f"{CLIP}{source}\n") == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from jax.interpreters import pxla\npxla.multi_host_supported_collectives.add(p)\nf()\n", "f()\n"),
        (
            "import jax\nif x:\n    jax.interpreters.xla.register_collective_primitive(p)\n",
            "if x:\n    pass\n",
        ),
    ],
)
def test_a_statement_that_served_what_is_gone_is_deleted(before, after):
    assert_fixed(before, after)


def test_storing_the_unit_is_deleted_as_an_unsafe_fix():
    source = "from jax import core\nwrite(core.unitvar, core.unit)\nenv[core.unitvar] = core.unit\nf()\n"
    assert_left_alone(source)
    assert_fixed(source, "f()\n", unsafe=True)


@pytest.mark.parametrize(
    "statement",
    [
        "pxla.multi_host_supported_collectives.add(make())",
        "print(p in pxla.multi_host_supported_collectives)",
        "x = read(core.unitvar, 0)",
    ],
)
def test_a_statement_that_does_more_stays(statement):
    assert_left_alone(f"from jax import core\nfrom jax.interpreters import pxla\n{statement}\n", unsafe=True)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("jax.random.shuffle(key, jnp.arange(3))", "safe"),
        ("jax.random.shuffle(key, x)", "unsafe"),
        ("jax.random.rbg_key(0)", "safe"),
        ("jax.random.rbg_key(seeds)", "unsafe"),
        ("jax.core.is_opaque_dtype(x.dtype)", "safe"),
        ("def f(spec: jax.P): return spec == ('x',)", "safe"),
        ("def f(spec: jax.P | None): return spec == ('x',)", "unsafe"),
        ("eqn.primitive.name == 'pjit'", "safe"),
        ("eqn.primitive.name == 'pjit'\nRULES = {'pjit': f}", None),
    ],
)
def test_nothing_is_assumed_of_what_the_source_shows(source, expected):
    assert safety(f"{CLIP}{source}\n") == expected
