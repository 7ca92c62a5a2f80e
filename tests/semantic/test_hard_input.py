"""Unusual but valid source. The long cases would never end if the work on them were exponential."""

import pytest
from running import assert_fixed, check, verdicts

from jaxup.errors import JaxupError
from jaxup.semantic.imports import possible_imports

GONE = "jax.tree_map"


def test_comments_after_an_import_that_is_never_closed():
    code = b'"""\nimport (\n' + b"# one # two\n" * 200 + b'"""\nimport jax\n'
    assert [item.name for item in possible_imports(code)] == ["jax"]


def test_a_banner_below_try():
    source = f"import jax\ntry:\n    {'#' * 100}\n    {GONE}(f)\nfinally: pass"
    assert verdicts(source) == [(4, "removed", GONE)]


@pytest.mark.parametrize("base", [GONE, "jax", f"metaclass={GONE}"])
def test_the_bases_of_a_class_are_no_call(base):
    assert [finding.symbol for finding in check(f"import jax\nclass A({base}): pass")] == [GONE] * (
        base != "jax"
    )


@pytest.mark.parametrize(
    "template",
    [
        "import jax as 数\nñ = 数.{}(é)\né数.tree_map, 数é.tree_map\n",
        "import jax\nif a:\n\tif b:\n\t\tjax.{}(f)\n",
        "import jax\nx = jax.{}(f)" + " + a" * 500,
        "import jax\nif a: pass\n" + "elif a: pass\n" * 500 + "else: jax.{}(f)\n",
        "import jax\nx = " + "[" * 90 + "jax.{}" + "]" * 90,
        "import jax\nx = '" + "a jax " * 2000 + "'; jax.{}",
        "import jax\ntry:\n" + "    jax.{0}(f)\n" * 150 + "except ValueError: pass\n",
    ],
    ids=["non-ASCII", "tabs", "long sum", "many arms", "nesting", "long line", "long try"],
)
def test_is_fixed(template):
    assert_fixed(template.format("tree_map"), template.format("tree.map"))


def test_a_stub_is_fixed_and_never_runs():
    source = "import jax\ndef f(key: jax.random.KeyArray) -> None: ...\n"
    assert [finding.severity for finding in check(source, path="a.pyi")] == ["warning"]
    assert_fixed(source, source.replace("random.KeyArray", "Array"), path="a.pyi")


def test_nesting_past_the_limit_is_refused():
    with pytest.raises(JaxupError, match="nest"):
        check(f"import jax\nif jax.__version__ > '0'{' and a' * 5000}: {GONE}")
