"""Whatever the layout of the imports, the fixed program runs on real JAX and gives the right result."""

import ast

from hypothesis import given, settings
from hypothesis import strategies as st
from running import check, fix

CALLS = {
    "tree_map": ("(abs, [-1])", [1]),
    "tree_leaves": ("({'a': 2})", [2]),
    "tree_flatten": ("([3])[0]", [3]),
    "jit": ("(abs)(-4).item()", 4),
    "devices": ("('cpu')[0].platform", "cpu"),
}
LAYOUTS = (
    lambda items: ", ".join(items),
    lambda items: "(" + ", ".join(items) + ",)",
    lambda items: ", \\\n  ".join(items),
    lambda items: "(" + ",\n        ".join(items) + ")",
    lambda items: "(\n" + "".join(f"        {item},  # note {item}\n" for item in items) + ")",
    lambda items: "(\n        " + "\n        , ".join(items) + "\n)",
)


@st.composite
def programs(draw):
    names = draw(st.lists(st.sampled_from(sorted(CALLS)), min_size=1, unique=True))
    variables = {name: draw(st.sampled_from([name, f"my_{name}"])) for name in names}
    statements, remaining = [], list(names)
    while remaining:
        size = draw(st.integers(1, len(remaining)))
        items = [
            name if variables[name] == name else f"{name} as {variables[name]}" for name in remaining[:size]
        ]
        old_names_only = all(name.startswith("tree") for name in remaining[:size])
        module = draw(st.sampled_from(["jax", "jax.tree_util"])) if old_names_only else "jax"
        statements.append(f"from {module} import {draw(st.sampled_from(LAYOUTS))(items)}")
        del remaining[:size]
    for extra in draw(st.lists(st.sampled_from(["import jax", "import os", "import jax.numpy", "z = 1"]))):
        statements.insert(draw(st.integers(0, len(statements))), extra)
    used = draw(st.lists(st.sampled_from(names)))
    statements.append(f"result.extend([{', '.join(variables[name] + CALLS[name][0] for name in used)}])")
    opening, indent, closing = draw(
        st.sampled_from([("", "", ""), ("if True:\n", "\t", ""), ("def f():\n", "  ", "\nf()")])
    )
    gaps = [draw(st.sampled_from(["; ", f"\n{indent}", f"  # remark\n{indent}"])) for _ in statements[1:]]
    text = opening + indent + "".join(s + gap for s, gap in zip(statements, [*gaps, closing], strict=True))
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"]))).encode(), [
        CALLS[name][1] for name in used
    ]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(programs())
def test_fixed_imports(program):
    source, expected = program
    ast.parse(source)
    fixed = fix(source)
    assert check(fixed) == []
    namespace = {"result": []}
    exec(fixed, namespace)
    assert namespace["result"] == expected
    assert fixed.count(b"# ") == source.count(b"# ")
    assert b"\r\n" not in source or b"\n" not in fixed.replace(b"\r\n", b"")
