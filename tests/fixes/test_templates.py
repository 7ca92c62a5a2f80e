"""The template language, on templates of its own: the shipped ones are proven on real releases."""

import pytest
from running import as_bytes, job

from jaxup.catalog.changes.kinds import Template
from jaxup.fixes.apply import combine
from jaxup.fixes.plan import Declined
from jaxup.fixes.templates import expand
from jaxup.semantic.use_finder import uses_within
from jaxup.source.kinds import documents

HEADER = "import jax\nimport jax.numpy as jnp\nimport numpy as np\njax, jnp, np\n"
UPDATE = ("x, idx, y, unique_indices=False", "x.at[idx].set(y, unique_indices=unique_indices)")
IN1D = ("a, b, unique=False, invert=False", "jax.numpy.isin(a, b, unique, invert).ravel()")
SWAP = ("m, n", "jax.numpy.add(n, m)")
ZIP = ("*args", "list(zip(*args, strict=True))")
EACH = ("x, devices", "jax.tree.map(lambda v: jax.numpy.stack([v] * len(devices)), x)")


def expanded(template, source, target="jax==0.12.2", **fields):
    """The remedy for the first call of `jax.old`, and the code after it."""
    running = job(target)
    (document,) = documents(running.path, HEADER.encode() + as_bytes(source))
    module = running.program.model(running.path, document)
    use = next(use for use in uses_within(module, module.tree.root) if use.name.symbol == "jax.old")
    remedy = expand(Template("jax.old", *template, "", **fields), use, running.checker.target)
    if isinstance(remedy, Declined):
        return remedy, None
    edits, _ = combine(module, [remedy], update_mentions=False)
    return remedy, document.apply(edits).decode().partition("jax, jnp, np\n")[2]


@pytest.mark.parametrize(
    ("template", "before", "after"),
    [
        (UPDATE, "jax.old(a, 0, 1)", "a.at[0].set(1)"),
        (UPDATE, "jax.old(a + b, jax.ops.index[0, :], y=c + 1)", "(a + b).at[0, :].set(c + 1)"),
        (UPDATE, "jax.old(a, np.s_[::2], 1, True)", "a.at[::2].set(1, unique_indices=True)"),
        (UPDATE, "jax.old(a, (i, j), 1)", "a.at[i, j].set(1)"),
        (UPDATE, "jax.old(a, (), 1)", "a.at[()].set(1)"),
        (UPDATE, "jax.old(a, jnp.index_exp[[0, 1]], 1)", "a.at[jnp.index_exp[[0, 1]]].set(1)"),
        (UPDATE, "jax.old(a, other[0], 1)", "a.at[other[0]].set(1)"),
        (UPDATE, "jax.old(1, i := 0, j := 2)", "(1).at[(i := 0)].set(j := 2)"),
        (UPDATE, "jax.old(a\n    .b, 0, 1)", "(a\n    .b).at[0].set(1)"),
        (UPDATE, "jax.old(\n    a,\n    0,\n    1,\n)", "a.at[0].set(\n    1,\n)"),
        (UPDATE, "jax.old(a, 0, [1,  # one\n 2])", "a.at[0].set([1,  # one\n 2])"),
        (IN1D, "jax.old(a, b)", "jnp.isin(a, b).ravel()"),
        (IN1D, "jax.old(a, b, invert=True)", "jnp.isin(a, b, False, True).ravel()"),
        (SWAP, "jax.old(jnp.ones(2), b.c)", "jnp.add(b.c, jnp.ones(2))"),
        (ZIP, "jax.old(a, *b.c, d)", "list(zip(a, *b.c, d, strict=True))"),
        (ZIP, "jax.old(x for x in a)", "list(zip((x for x in a), strict=True))"),
        (EACH, "jax.old(f(), v)", "jax.tree.map(lambda v_: jnp.stack([v_] * len(v)), f())"),
        (("a, b", "a - b"), "2 * jax.old(x - y, x - y)", "2 * (x - y - (x - y))"),
        (("a, b", "a ** b"), "-jax.old(-x, -y)", "-(-x) ** -y"),
        (("a", "a"), "jax.old(x or y).z", "(x or y).z"),
        (("a", "{a}"), "f'{jax.old(x)}'", "f'{({x})}'"),
        (("a, axis=-1", "jax.numpy.sum(a, axis=(axis))"), "jax.old(x)", "jnp.sum(x, axis=-1)"),
        (("a, mode='x'", "abs(a)"), 'jax.old(x, "x")', "abs(x)"),
        (("a, **rest", "jax.numpy.sum(a, **rest)"), "jax.old(x, axis=0, **k)", "jnp.sum(x, axis=0, **k)"),
        (("*args", "jax.numpy.stack(args)"), "jax.old(x)", "jnp.stack((x,))"),
    ],
)
def test_safe_expansions(template, before, after):
    remedy, result = expanded(template, before)
    assert (result, remedy.assumes) == (after, "")


@pytest.mark.parametrize(
    ("template", "source", "reason"),
    [
        (UPDATE, "f = jax.old", "not called"),
        (UPDATE, "jax.old(*args)", "hides which arguments"),
        (UPDATE, "jax.old(a, 0, 1, **options)", "hides which arguments"),
        (UPDATE, "jax.old(a, 0)", "don't fit"),
        (UPDATE, "jax.old(a,  # why\n 0, 1)", "comment would be lost"),
        (UPDATE, "f'{jax.old(a, 0, 1)=}'", "prints this text"),
        (UPDATE, "x: 'jax.old(a, 0, 1)'", "in a string"),
        (EACH, "jax.old(x, pick())", "exactly once"),
        (EACH, "class A:\n    d = 1\n    y = jax.old(x, d)", "class body"),
        (ZIP, "zip = 1\njax.old(a, b)", "`zip` means something else"),
        (("a", "a.astype('f')"), "f'{jax.old(x)}'", "quotes inside an f-string"),
        (("a, mode='x'", "abs(a)"), "jax.old(x, 'y')", "`mode` has no place"),
    ],
)
def test_declined(template, source, reason):
    assert reason in expanded(template, source)[0].advice


def test_swapping_arguments_with_effects_is_unsafe():
    remedy, result = expanded(SWAP, "jax.old(next(it), next(it))")
    assert "another order" in remedy.assumes
    assert result == "jnp.add(next(it), next(it))"


def test_an_ignored_parameter_is_dropped():
    assert expanded(("a, tag=None", "abs(a)"), "jax.old(x, 'y')", ignores=("tag",))[1] == "abs(x)"


def test_a_name_that_is_too_new_gives_the_floor():
    assert expanded(EACH, "jax.old(x, d)", "jax>=0.4.13")[0].floor == "0.4.25"
