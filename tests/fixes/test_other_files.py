"""What the rest of a project does with a module's names, and with the library's."""

import json

import pytest
from running import assert_fixed, assert_left_alone

# It has no successor to import, so its fix takes the name away.
CONSTANT = "from jax.numpy import NINF\nlow = NINF\n"
COUNT = "import jax\nsize = jax.host_count()\n"


def notebook(*sources):
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "source": each} for each in sources]})


@pytest.mark.parametrize(
    "taker",
    [
        {"pkg/b.py": "from .a import NINF"},
        {"pkg/b.py": "from pkg.a import *\nNINF"},
        {"pkg/b.py": "from . import a as other\nother.NINF"},
        {"b.py": "import pkg.a\npkg.a.NINF"},
        {"b.py": "from pkg import a\ngetattr(a, name)"},
        {"b.py": "import pkg.a\ninspect.getmembers(pkg.a)"},
        {"b.py": "from pkg import a\na.__dict__[name]"},
        {"b.py": "import importlib\nvars(importlib.import_module('pkg.a'))"},
        {"b.py": "import sys\nvars(sys.modules['pkg.a'])"},
        {"b.py": "mock.patch('pkg.a.NINF')"},
        {"b.py": "mock.patch(f'{MODULE}.NINF')"},
        {"b.py": "locate('pkg.a:NINF')"},
        {"b.py": "from pkg import a\nmock.patch.object(\n    a,\n    'NINF',\n)"},
        {"pkg/__init__.py": "from .a import *", "b.py": "from pkg import NINF"},
        {"pkg/__init__.py": "from .a import *"},
        {"conf/loss/default.yaml": "floor: pkg.a.NINF"},
        {"n.ipynb": notebook("from pkg.a import NINF")},
    ],
)
def test_a_name_that_something_else_takes_stays(fix_project, taker):
    assert fix_project({"pkg/a.py": CONSTANT, "pkg/__init__.py": "", **taker}) == CONSTANT


@pytest.mark.parametrize(
    "other",
    [
        "from pkg import a\na.low",
        "from pkg import a\ngetattr(a, 'low')",
        "from pkg.a import *\nlow",
        "import numpy\nnumpy.NINF",
        "def f(a): return getattr(a, name)",
    ],
)
def test_a_name_that_nothing_takes_goes(fix_project, other):
    assert "NINF" not in fix_project({"pkg/a.py": CONSTANT, "pkg/__init__.py": "", "b.py": other})


@pytest.mark.parametrize("lookup", ["globals()[name]", "getattr(sys.modules[__name__], name)"])
def test_a_name_that_the_module_may_look_up_stays(lookup):
    assert_left_alone(f"{CONSTANT}{lookup}\n")


@pytest.mark.parametrize(
    "patch",
    [
        "mock.patch('jax.host_count')",
        "mock.patch('jax.process_count')",
        "mock.patch('lib.jax.host_count')",
        "mock.patch('lib.jax')",
        "mock.patch(target='jax.host_count')",
        "from unittest.mock import patch as p\np('jax.host_count')",
        "NAME = 'jax.host_count'\nmock.patch(NAME)",
        "mock.patch(f'{PACKAGE}.host_count')",
        "import jax as j\nmock.patch.object(j, 'host_count')",
        "import jax\nmock.patch.multiple(jax, host_count=f)",
        "import jax\nmonkeypatch.setattr(jax, 'host_count', f)",
        "monkeypatch.setattr('jax.host_count', f, raising=False)",
        "import jax\nfor name in ['host_count']:\n    setattr(jax, name, f)",
        "import jax\njax.host_count = f",
        "import jax\njax.host_count, kept = f, 1",
    ],
)
def test_a_name_that_the_project_patches_stays(fix_project, patch):
    assert fix_project({"lib.py": COUNT, "test_lib.py": patch}) == COUNT


@pytest.mark.parametrize(
    "other",
    [
        "mock.patch('cluster.host_count')",
        "mock.patch('jax.devices')",
        "OWNER = 'cluster'\nmock.patch(f'{OWNER}.host_count')",
        "import cluster\nmock.patch(cluster.__name__ + '.host_count')",
        "self.host_count = 1",
        "setattr(self, 'host_count', 1)",
        "import cluster\nmock.patch.object(cluster, 'host_count')",
        "mock.patch('os.getcwd')\nbackend = 'jax'",
    ],
)
def test_a_patch_of_something_else_stops_no_fix(fix_project, other):
    assert "process_count" in fix_project({"lib.py": COUNT, "test_lib.py": other})


@pytest.mark.parametrize(
    "files",
    [
        {"pkg/__init__.py": "import jax\njax.lax.prod(x)\n", "pkg/math.py": ""},
        {
            "a.py": "from b import *\nimport jax\njax.lax.prod(x)\n",
            "b.py": "from c import *",
            "c.py": "math = 1",
        },
        {"a.py": "import jax\njax.lax.prod(x)\n", "b.py": "math = 1\nfrom a import *"},
        {
            "a.py": "import jax\nfrom jax import tree_util as u\nfrom b import *\nu.tree_map\n",
            "b.py": "jax = 1",
        },
        {"a.py": "def load():\n    global u\n    from jax import tree_util as u\ndef f():\n    u.tree_map\n"},
        {"a.py": "from jax import tree_util as u\ndef f():\n    if x:\n        import jax\n    u.tree_map\n"},
    ],
)
def test_no_import_is_added_that_would_clash_or_be_out_of_sight(fix_project, files):
    assert fix_project(files) == next(iter(files.values()))


def test_a_star_import_of_the_same_module_is_no_clash(fix_project):
    files = {"a.py": "from b import *\nimport jax\njax.lax.prod(x)\n", "b.py": "import math"}
    assert "math.prod(x)" in fix_project(files)


@pytest.mark.parametrize(
    "other",
    [
        {"b.py": "import jax\nif old:\n    jax.config.update('jax_pmap_no_rank_reduction', False)"},
        {"run.sh": "export JAX_PMAP_NO_RANK_REDUCTION=0"},
    ],
)
def test_an_option_that_is_set_elsewhere_too_is_not_deleted(fix_project, other):
    source = "import jax\njax.config.update('jax_pmap_no_rank_reduction', True)\n"
    assert fix_project({"a.py": source, **other}, "jax>=0.4.38") == source


def test_a_cell_may_use_what_a_later_one_imports():
    before = notebook("tree_map(f, NINF)", "from jax import tree_map", "from jax.numpy import NINF")
    after = before.replace("from jax import", "from jax.tree_util import")
    assert_fixed(before, after, path="n.ipynb", select=["removed"])


def test_a_fix_leans_on_no_cell_but_that_of_the_old_import():
    before = notebook("import jax", "from jax import tree_util", "tree_util.tree_map")
    assert_fixed(before, notebook("import jax", "import jax", "jax.tree.map"), path="n.ipynb")


def test_a_module_moves_only_if_the_new_one_has_what_other_files_take(fix_project):
    source = "from jax import linear_util as lu\n"
    assert (
        fix_project({"compat.py": source, "b.py": "import compat\ncompat.lu.Store"}, "jax>=0.4.18") == source
    )
    assert "extend" in fix_project(
        {"compat.py": source, "b.py": "import compat\ncompat.lu.cache"}, "jax>=0.4.18"
    )


def test_an_import_of_the_projects_own_module_stays_for_what_it_does(fix_project):
    files = {
        "a.py": "import jax\nfrom setup import jtu\njtu.tree_map\n",
        "setup.py": "import jax.tree_util as jtu",
    }
    assert fix_project(files) == "import jax\nfrom setup import jtu\njax.tree.map\n"
