"""Classes that gave way to `jax.Array`, and the aliases that JAX dropped."""

import pytest
from running import assert_fixed, assert_left_alone, check

HEADER = "import jax\nimport jax.numpy as jnp\nassert jnp\n"
ALIAS = "import jax\nKey = jax.random.KeyArray\n"


@pytest.mark.parametrize(
    "source",
    [
        "def f(key: {0}) -> 'list[{0}]': ...",
        "Key = {0}",
        "Key = Union[np.ndarray, {0}]\nKeys = dict[str, Key]\ndef f(keys: Keys): ...",
        "Key: TypeAlias = {0} | None",
        "Step = Callable[[{0}], tuple[int, {0}]]",
        "T = TypeVar('T', bound={0})",
        "cast({0}, x)",
        "class Keys(Sequence[{0}]): ...",
        "@jax.jit\ndef f(key: {0}): ...",
    ],
)
def test_what_only_annotates_is_fixed_safely(source):
    assert_fixed(*(f"{HEADER}{source.format(name)}\n" for name in ("jax.random.KeyArray", "jax.Array")))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("A = Union[jax.Array, jnp.DeviceArray]", "A = jax.Array"),
        ("A = Union[jnp.DeviceArray, int, jax.random.KeyArray]", "A = Union[jax.Array, int]"),
        ("A = Union[jnp.DeviceArray, jax.Array, int]", "A = Union[jax.Array, int]"),
        ("x: Union[jax.Array, jax.random.KeyArray, None]", "x: Union[jax.Array, None]"),
        ("x: jnp.DeviceArray | jax.random.KeyArray | None", "x: jax.Array | None"),
        ("x: 'Union[jax.Array, jax.random.KeyArray]'", "x: 'jax.Array'"),
        ("x: tuple[jax.Array, jax.random.KeyArray]", "x: tuple[jax.Array, jax.Array]"),
    ],
)
def test_a_union_gets_no_repeats(before, after):
    assert_fixed(f"{HEADER}{before}\n", f"{HEADER}{after}\n")


@pytest.mark.parametrize(
    "use",
    [
        "isinstance(x, (int, Key))",
        "issubclass(\n    x, Key)",
        "class Mine(Key): ...",
        "Either = Union[Key, int]\nisinstance(x, Either)",
        "@kind.register\ndef _(x: Key): ...",
        "@kind.register(Key)\ndef _(x): ...",
        "@plum.dispatch\ndef kind(x: Key): ...",
        "def of_key(x: Key): ...\nkind.register(of_key)",
        "match x:\n    case Key(): ...",
    ],
)
def test_an_alias_that_is_tested_for_stays(use):
    assert_left_alone(f"{ALIAS}{use}\n", unsafe=True)


@pytest.mark.parametrize("use", ["handlers = {Key: f}", "def f(x: Key): ...\nget_type_hints(f)"])
def test_an_alias_that_is_handed_on_has_an_unsafe_fix(use):
    (finding,) = check(f"{ALIAS}{use}\n")
    assert finding.fix.safety == "unsafe"


@pytest.mark.parametrize(
    ("other", "is_fixed"),
    [
        ("from kinds import Key\ndef f(key: Key): ...", True),
        ("import kinds\nOwn = kinds.Key\nx: Own", True),
        ("from pynput import Key\nisinstance(x, Key)", True),
        ("class Key: ...\nKey()", True),
        ("from kinds import Key\nisinstance(x, Key)", False),
        ("from kinds import Key as K\nisinstance(x, K)", False),
        ("from kinds import *\nisinstance(x, Key)", False),
        ("import kinds\nOwn = kinds.Key\nisinstance(x, Own)", False),
    ],
)
def test_the_other_files_count(fix_project, other, is_fixed):
    assert ("jax.Array" in fix_project({"kinds.py": ALIAS, "other.py": other})) == is_fixed


def test_an_imported_class_keeps_its_name():
    assert_fixed(
        "from jax.random import KeyArray\nx: KeyArray\n", "from jax import Array as KeyArray\nx: KeyArray\n"
    )


def test_an_alias_of_jax_gives_way_to_its_value():
    header = "from typing import Any, Sequence, Union\nimport jax\nassert jax\n"
    assert_fixed(f"{header}Shape = jax.core.Shape\n", f"{header}Shape = Sequence[Union[int, Any]]\n")
