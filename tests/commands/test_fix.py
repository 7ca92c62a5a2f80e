import json
import shlex
import sys

import running

BROKEN = "import jax\njax.tree_map(f, x)\n"
FIXED = "import jax\njax.tree.map(f, x)\n"
NEWEST = ("--target", "jax==0.12.2")


def test_fix_writes_and_diff_does_not(project, jaxup):
    root = project({"a.py": BROKEN})
    ran = jaxup("fix", "--diff", *NEWEST)
    assert (ran.status, (root / "a.py").read_text()) == (1, BROKEN)
    assert ran.out.endswith("-jax.tree_map(f, x)\n+jax.tree.map(f, x)\n")
    assert (jaxup("fix", *NEWEST).status, (root / "a.py").read_text()) == (0, FIXED)
    assert jaxup("fix", "--diff", *NEWEST)[:2] == (0, "")


def test_once_no_error_is_left_the_next_steps_are_deps_and_verify(project, jaxup):
    project({"a.py": BROKEN, "b.py": BROKEN + "jax.nope\n"})
    assert "jaxup verify --base HEAD" in jaxup("fix", "a.py", *NEWEST).out
    assert "jaxup verify" not in jaxup("fix", "b.py", *NEWEST).out


def test_fix_as_a_filter(project, jaxup):
    project({})
    assert jaxup("fix", "-", *NEWEST, stdin=BROKEN.encode())[:2] == (0, FIXED)
    assert jaxup("fix", "-", *NEWEST, stdin=b"def f(:\n")[:2] == (2, "def f(:\n")


def test_an_import_that_another_file_takes_stays_though_unused(project, jaxup):
    root = project(
        {"a.py": "from jax import tree_util\ntree_util.tree_map\n", "b.py": "from a import tree_util"}
    )
    jaxup("fix", "a.py", *NEWEST, "--extend-select", "legacy")
    assert (root / "a.py").read_text() == "import jax\nfrom jax import tree_util\njax.tree.map\n"


def test_raise_floor_takes_the_lowest_floor_that_allows_every_fix(project, jaxup):
    declared = '[project]\nname = "p"\ndependencies = ["jax[cpu]>=0.4.20"]  # why\n'
    code = "import jax\njax.tree_map\njax.tree.leaves\njax.tree.map_with_path\n"
    root = project({"pyproject.toml": declared, "a.py": code})
    assert "jaxup fix --raise-floor" in jaxup("check").out
    assert '+dependencies = ["jax[cpu]>=0.4.38"]' in jaxup("fix", "--raise-floor", "--diff").out
    assert (root / "pyproject.toml").read_text() == declared
    assert jaxup("fix", "--raise-floor").status == 0
    assert (root / "pyproject.toml").read_text() == declared.replace("0.4.20", "0.4.38")
    assert (root / "a.py").read_text() == code.replace("tree_map", "tree.map")
    assert jaxup("check").status == 0


def test_the_formatter_runs_on_the_changed_files_alone(project, jaxup):
    root = project({"-a.py": BROKEN, "b.py": FIXED})
    program = "import sys; [open(path, 'a').write('# formatted') for path in sys.argv[1:]]"
    assert jaxup("fix", *NEWEST, "--format-with", shlex.join([sys.executable, "-c", program])).status == 0
    assert [(root / name).read_text() for name in ("-a.py", "b.py")] == [FIXED + "# formatted", FIXED]


def test_a_missing_formatter_stops_the_run_before_any_change(project, jaxup):
    root = project({"a.py": BROKEN})
    assert jaxup("fix", *NEWEST, "--format-with", "no-such-formatter").status == 2
    assert (root / "a.py").read_text() == BROKEN


def test_the_projects_formatter_is_offered(project, jaxup):
    project({"a.py": BROKEN, "pyproject.toml": "[tool.black]\n"})
    assert "black a.py" in jaxup("fix", *NEWEST).out


def test_a_notebook_is_fixed_across_cells(project, jaxup):
    def notebook(*sources):
        return json.dumps(
            {"nbformat": 4, "cells": [{"cell_type": "code", "source": s} for s in sources]}, indent=1
        )

    root = project(
        {"n.ipynb": notebook(["!pip install jax\n", "from jax import tree_map"], ["%time tree_map(f, x)"])}
    )
    assert jaxup("check", *NEWEST, "--output-format", "json").findings[0]["cell"] == 1
    jaxup("fix", *NEWEST)
    assert (root / "n.ipynb").read_text() == notebook(
        ["!pip install jax\n", "from jax.tree_util import tree_map"], ["%time tree_map(f, x)"]
    )


def test_a_fix_that_a_magic_cannot_hold_does_not_stop_the_others():
    sources = ["%time import jax", "jax.extend.core.Primitive", "jax.tree_map"]
    cells = [{"cell_type": "code", "source": source} for source in sources]
    fixed = running.fix(json.dumps({"nbformat": 4, "cells": cells}), path="n.ipynb")
    assert [cell["source"] for cell in json.loads(fixed)["cells"]] == [*sources[:2], "jax.tree.map"]


def test_a_fragment_is_no_comment_whose_mentions_are_mended():
    page = "```python\njax.tree_map(<f>\n```\n\n```python\njax.{0}(f, x)  # jax.{0}\n```\n"
    assert running.fix(page.format("tree_map"), path="a.md", unsafe=True) == page.format("tree.map")


def test_a_page_is_fixed_and_its_fragments_are_no_error(project, jaxup):
    page = "Use jax.tree_map.\n\n```python\nf(..., <x>\n```\n\n```python\njax.tree_map(f, x)\n```\n"
    root = project({"README.md": page})
    assert jaxup("fix", *NEWEST).status == 0
    assert (root / "README.md").read_text() == page.replace("jax.tree_map(", "jax.tree.map(")


def test_a_patch_of_some_module_s_jax_stops_only_the_fixes_in_those_that_it_names(project, jaxup):
    old = "import jax\njax.tree_map(f, x)\n"
    test = "def test(monkeypatch, load):\n    monkeypatch.setattr(load('mocked'), 'jax', None)\n"
    root = project({"mocked.py": old, "other.py": old, "test_it.py": test})
    jaxup("fix")
    assert (root / "mocked.py").read_text() == old
    assert (root / "other.py").read_text() == old.replace("tree_map", "tree.map")
