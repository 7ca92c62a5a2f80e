"""Renames and moves, with the imports that they need."""

import pytest
from running import assert_fixed, assert_left_alone, check

CASES = {
    "attribute": ("import jax\njax.tree_map(f, x)\n", "import jax\njax.tree.map(f, x)\n"),
    "alias": ("import jax as j\nj.tree_util.tree_map\n", "import jax as j\nj.tree.map\n"),
    "string annotation": ("import jax\nx: 'list[jax.tree_map]'\n", "import jax\nx: 'list[jax.tree.map]'\n"),
    "f-string": ("import jax\nf'{jax.tree_map(f, x)}'\n", "import jax\nf'{jax.tree.map(f, x)}'\n"),
    "import replaced": ("from jax import tree_util\ntree_util.tree_map\n", "import jax\njax.tree.map\n"),
    "in sorted place": (
        "import jax.numpy as jnp\nimport jax.tree_util as jtu\njtu.tree_map(jnp.sin)\n",
        "import jax\nimport jax.numpy as jnp\njax.tree.map(jnp.sin)\n",
    ),
    "import still needed": (
        "from jax import tree_util\ntree_util.tree_map; tree_util.Partial\n",
        "import jax\nfrom jax import tree_util\njax.tree.map; tree_util.Partial\n",
    ),
    "existing import reused": (
        "from jax import tree, tree_util\ntree_util.tree_map\n",
        "from jax import tree\ntree.map\n",
    ),
    "the name stays bound": (
        "from jax import tree_map\ntree_map(tree_map)\n",
        "from jax.tree import map as tree_map\ntree_map(tree_map)\n",
    ),
    "so does an unused one": (
        "from jax.nn import normalize\n",
        "from jax.nn import standardize as normalize\n",
    ),
    "neighbour keeps its alias": (
        "from jax import tree_map, jit as j\n",
        "from jax import jit as j\nfrom jax.tree import map as tree_map\n",
    ),
    "alias is kept": ("from jax import tree_map as tm\ntm(f)\n", "from jax.tree import map as tm\ntm(f)\n"),
    "long list": (
        "import jax\nfrom jax import (\n    grad,\n    tree_util,\n    vmap,  # v\n)\ntree_util.tree_map\n",
        "import jax\nfrom jax import (\n    grad,\n    vmap,  # v\n)\njax.tree.map\n",
    ),
    "last items": (
        "from jax import jit, tree_map, tree_leaves\n",
        "from jax import jit\nfrom jax.tree import map as tree_map\n"
        "from jax.tree import leaves as tree_leaves\n",
    ),
    "merged": (
        "from jax._src.core import ShapedArray\nfrom jax.core import Tracer\nShapedArray, Tracer\n",
        "from jax.core import ShapedArray, Tracer\nShapedArray, Tracer\n",
    ),
    "only statement of a block": (
        "import jax\nif a:\n    from jax import tree_util\ntree_util.tree_map\n",
        "import jax\nif a:\n    pass\njax.tree.map\n",
    ),
    "semicolons": (
        "import jax; from jax import tree_util; tree_util.tree_map(f)\n",
        "import jax; jax.tree.map(f)\n",
    ),
    "comment after the import": (
        "import jax\nfrom jax import tree_util  # for the update\ntree_util.tree_map\n",
        "import jax\n# for the update\njax.tree.map\n",
    ),
    "local import": (
        "def f():\n\tfrom jax import tree_util\n\treturn tree_util.tree_map\n",
        "def f():\n\timport jax\n\treturn jax.tree.map\n",
    ),
    "below the docstring and future": (
        '"""Doc."""\nfrom __future__ import annotations\nfrom jax import jit, tree_util\ntree_util.tree_map',
        '"""Doc."""\nfrom __future__ import annotations\nimport jax\nfrom jax import jit\njax.tree.map',
    ),
    "below an import that may set JAX up": (
        "import xla_flags\nfrom jax import jit, tree_util\ntree_util.tree_map\n",
        "import xla_flags\nimport jax\nfrom jax import jit\njax.tree.map\n",
    ),
    "above an import that overrides it": (
        "from jax.nn import normalize\nfrom ours import *\nfrom jax.nn import relu\n",
        "from jax.nn import standardize as normalize\nfrom ours import *\nfrom jax.nn import relu\n",
    ),
    "import for type checkers only": (
        "from jax import tree_util\nif TYPE_CHECKING:\n    import jax\ntree_util.tree_map\n",
        "import jax\nif TYPE_CHECKING:\n    import jax\njax.tree.map\n",
    ),
    "unused, with no successor": ("import os\nfrom jax.lax import tie_in\n", "import os\n"),
    "in __all__": (
        "from jax import tree_map\n__all__ = ['tree_map']\n",
        "from jax.tree import map as tree_map\n__all__ = ['tree_map']\n",
    ),
    "explicit re-export": (
        "from jax import tree_map as tree_map\n",
        "from jax.tree_util import tree_map as tree_map\n",
    ),
    "shadowed package": (
        "from jax import tree_map\ndef f(jax): return tree_map\n",
        "from jax.tree import map as tree_map\ndef f(jax): return tree_map\n",
    ),
    "doctest with its own import": (
        'import jax\n"""\n>>> from jax import tree_map\n>>> tree_map(f, x)\n"""\n',
        'import jax\n"""\n>>> from jax.tree import map as tree_map\n>>> tree_map(f, x)\n"""\n',
    ),
    "doctest": (
        'import jax\ndef f():\n    """\n    >>> jax.tree_map(f, x)\n    """\n',
        'import jax\ndef f():\n    """\n    >>> jax.tree.map(f, x)\n    """\n',
    ),
}


@pytest.mark.parametrize(("before", "after"), CASES.values(), ids=CASES)
def test_fix(before, after):
    assert_fixed(before, after)


@pytest.mark.parametrize(("before", "after"), CASES.values(), ids=CASES)
def test_windows_line_ends_and_a_bom_stay(before, after):
    before, after = (b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() for text in (before, after))
    assert_fixed(before, after)


def test_an_import_moves_to_where_it_needs_no_alias():
    before, after = "from jax import tree_map\n", "from jax.tree_util import tree_map\n"
    assert_fixed(before, after, select=["removed"])


@pytest.mark.parametrize(
    ("target", "new"),
    [
        ("jax>=0.4.24", "jax.tree_util.tree_map"),
        ("jax>=0.4.25", "jax.tree.map"),
        ("jax>=0.2.0", "jax.tree_util.tree_map"),
    ],
)
def test_the_target_picks_the_spelling(target, new):
    assert_fixed("import jax\njax.tree_map\n", f"import jax\n{new}\n", target)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import jax\nf'{jax.tree_map=}'\n", "f-string"),
        ("import jax\n(jax  # why\n .tree_map)\n", "comment"),
        ("from jax import tree_util\ndef f(jax): tree_util.tree_map\n", "means something else"),
        ("import jax\ngetattr(jax, 'tree_map')\n", "string"),
    ],
)
def test_a_declined_fix_says_why(source, reason):
    assert_left_alone(source)
    (finding,) = check(source)
    assert finding.fix is None
    assert reason in finding.message


def test_other_encodings_and_odd_characters_stay():
    before = b"# coding: latin-1\n\x0cimport jax\r\ns = '\xe9'; jax.tree_map(\\\n f)"
    assert_fixed(before, before.replace(b"tree_map", b"tree.map"))


def test_mentions_are_mended_only_as_an_unsafe_fix():
    source = 'import jax\n"""Like {1}."""\n{0}("jax.tree_map")  # `{1}`, jax.tree_map2\n'
    old, new = "jax.tree_map", "jax.tree.map"
    assert_fixed(source.format(old, old), source.format(new, old))
    assert_fixed(source.format(old, old), source.format(new, new), unsafe=True)


def test_a_standard_module_is_imported_when_the_anchor_stands_beside_another():
    head = "from functools import partial\nimport jax\n"
    assert_fixed(f"{head}jax.core.ref(jax)\n", f"{head}import weakref\nweakref.ref(jax)\n")


def test_a_module_that_is_imported_by_a_call():
    assert [finding.rule for finding in check("__import__('jax.experimental.maps')")] == ["removed"]
