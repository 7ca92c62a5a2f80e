"""What `deps` says of an import, against what the import really does on the installed JAX."""

import contextlib
import io
import json
import subprocess
import sys

import pytest
from environments import Environment

from jaxup.cli import main

BAD = "import jax\njax.tree_map\n"
BAD_IMPORT = "from jax import tree_map\n"
LATER = "import jax\ndef helper(*args):\n    jax.tree_map\n"
# The calls of a package with this many modules are followed only where it imports a library.
FILLER = {f"filler/m{number}": "" for number in range(300)}


def uses_bad(code, bad=BAD):
    return {"__init__": code, "bad": bad}


FAILING = {
    "direct": {"__init__": BAD},
    "windows_file": {"__init__": "\ufefffrom . import bad\r\n", "bad": "\ufeff" + BAD.replace("\n", "\r\n")},
    "relative": {"__init__": "from .a import b", "a/__init__": "", "a/b": "from ..bad import *", "bad": BAD},
    "cycle": {"__init__": "from . import a", "a": "from . import b\n" + BAD, "b": "from . import a"},
    "wrong_handler": uses_bad("try:\n    from . import bad\nexcept ImportError:\n    pass\n"),
    "too_narrow": uses_bad(
        "try:\n    from . import bad\nexcept ModuleNotFoundError:\n    pass\n", BAD_IMPORT
    ),
    "reraised": uses_bad("try:\n    from . import bad\nexcept Exception:\n    raise\n"),
    "fallback": uses_bad("try:\n    import not_installed\nexcept ImportError:\n    from . import bad\n"),
    "try_else": uses_bad(
        "try:\n    import jax\nexcept ImportError:\n    pass\nelse:\n    from . import bad\n"
    ),
    "flag": uses_bad(
        "try:\n    import jax\n    OK = True\nexcept ImportError:\n    OK = False\n"
        "if OK:\n    from . import bad"
    ),
    "found": uses_bad(
        "from importlib.util import find_spec\nif find_spec('jax') is not None:\n    from . import bad"
    ),
    "available": uses_bad(
        "def is_jax_available(): return True\nif is_jax_available():\n    from . import bad"
    ),
    "python": uses_bad("import sys\nif sys.version_info >= (3, 8):\n    from . import bad"),
    "switch_off": uses_bad("import os\nif os.environ.get('DOCS'):\n    pass\nelse:\n    from . import bad"),
    "guard_taken": uses_bad("import jax\nif jax.__version_info__ >= (0, 6):\n    from . import bad"),
    "by_name": uses_bad("import importlib\nimportlib.import_module('.bad', __name__)\n"),
    "called": {"__init__": LATER + "helper()\n"},
    "called_elsewhere": uses_bad("from . import bad\nx = [bad.helper(n) for n in (1, 2)]\n", LATER),
    "decorator": uses_bad("from .bad import helper\nclass A:\n    @helper\n    def f(self): pass\n", LATER),
    "factory": {
        "__init__": "import jax\ndef make(n):\n    def apply(f):\n        jax.tree_map\n"
        "    return apply\n@make(1)\ndef f(): pass\n"
    },
    "imports_when_called": uses_bad("def setup():\n    from . import bad\nsetup()\n"),
    "instance": {
        "__init__": "import jax\nclass A:\n    def __init__(self):\n        self.go()\n"
        "    def go(self):\n        jax.tree_map\na = A()\n"
    },
    "subclass": uses_bad(
        "from .bad import Base\nclass A(Base): pass\n",
        "import jax\nclass Base:\n    def __init_subclass__(cls):\n        jax.tree_map\n",
    ),
    "metaclass": {
        "__init__": "import jax\nclass Meta(type):\n    def __new__(*a):\n        jax.tree_map\n"
        "class A(metaclass=Meta):\n    pass\n"
    },
    "annotation": {"__init__": "import jax\nclass A:\n    x = jax.random.KeyArray\n"},
    "keyword": {
        "__init__": "import jax\nx = jax.numpy.ones(1)\njax.pure_callback(abs, x, x, vectorized=True)\n"
    },
    "method": {"__init__": "import jax\njax.config.define_bool_state('a', True, '')\n"},
    "behaviour": {"__init__": "import jax.numpy as jnp\nx = jnp.array([1.0, None])\n"},
    "option": {"__init__": "import jax\njax.config.update('jax_enable_memories', True)\n"},
    "version_raise": {
        "__init__": "import jax\nif jax.__version_info__ >= (0, 6):\n    raise RuntimeError('no')\n"
    },
    "version_assert": {
        "__init__": "import jax\ndef check():\n    assert jax.__version_info__ < (0, 6)\ncheck()\n"
    },
    "spaced_call": {"__init__": LATER + "helper ()\n"},
    "one_line_function": {"__init__": "import jax\ndef  f(): jax.tree_map\nx=f\nx()\n"},
    "star_import": {"__init__": "from .a import *\nhelper()\n", "a": "from .bad import *", "bad": LATER},
    "named_like_its_module": {
        "__init__": "from .a import helper\nhelper()\n",
        "a/__init__": "from .helper import helper",
        "a/helper": LATER,
    },
    "nested_function": {"__init__": LATER + "def f():\n    def g():\n        helper()\n    g()\nf()\n"},
    "default_value": {"__init__": LATER + "def f(x=helper()): pass\n"},
    "inherited": {
        "__init__": "import jax\nclass A:\n    def __init__(self):\n        jax.tree_map\n"
        "class B(A):\n    def __init__(self):\n        super().__init__()\nB()\n"
    },
    "yield_in_a_comment": {"__init__": LATER + "def f():\n    # no yield here\n    helper()\nf()\n"},
    "wrapped_python": uses_bad("import sys\nif sys.version_info[:2] >= (\n3,\n8):\n    from . import bad"),
    "version_elif": {
        "__init__": "import jax\nif False:\n    pass\nelif jax.__version_info__ >= (0, 6):\n"
        "    raise RuntimeError\n"
    },
    "large": {"__init__": "from . import m0", **FILLER, "m0": "from . import bad", "bad": BAD},
    "large_in_a_block": {"__init__": "if True:\n    from . import bad", **FILLER, "bad": BAD},
    "lazy_name": {
        "__init__": "from .lazy import thing",
        "lazy": "import importlib, typing\nif typing.TYPE_CHECKING:\n    from .bad import thing\n"
        "def __getattr__(name):\n"
        "    return importlib.import_module('.' + 'bad', __package__)\n",
        "bad": BAD,
    },
}
WORKING = {
    "unloaded": uses_bad(""),
    "uncalled": {"__init__": LATER},
    "caught": uses_bad("try:\n    from . import bad\nexcept ImportError:\n    pass\n", BAD_IMPORT),
    "caught_call": {"__init__": LATER + "try:\n    helper()\nexcept Exception:\n    pass\n"},
    "suppressed": uses_bad(
        "from contextlib import suppress\nwith suppress(AttributeError):\n    from . import bad\n"
    ),
    "unused_fallback": uses_bad("try:\n    import json\nexcept ImportError:\n    from . import bad\n"),
    "abandoned": uses_bad(
        "try:\n    import not_installed\n    from . import bad\nexcept ImportError:\n    pass\n"
    ),
    "type_checking": uses_bad("import typing\nif typing.TYPE_CHECKING:\n    from . import bad"),
    "script": uses_bad("if __name__ == '__main__':\n    from . import bad"),
    "switch": uses_bad("import os\nif os.environ.get('USE_JAX') == '1':\n    from . import bad"),
    "guard": uses_bad("import jax\nif jax.__version_info__ < (0, 6):\n    from . import bad"),
    "in_prose": uses_bad('"""\nfrom . import bad\nhelper()\n"""\n# from . import bad\n' + LATER),
    "branch": {"__init__": "import jax\ndef f(old=False):\n    if old:\n        jax.tree_map\nf()\n"},
    "wrapper": {
        "__init__": "import jax\ndef wrap(f):\n    def inner():\n        jax.tree_map\n"
        "    return inner\n@wrap\ndef f(): pass\n"
    },
    "generator": {"__init__": "import jax\ndef f():\n    yield jax.tree_map\nf()\n"},
    "deferred": {"__init__": LATER + "f = lambda: helper()\n"},
    "shadowed": {"__init__": LATER + "def f(helper):\n    helper()\nf(print)\n"},
    "coroutine": {"__init__": "import jax\nasync def f():\n    jax.tree_map\nf().close()\n"},
    "rebound": {"__init__": LATER + "def  helper(): pass\nhelper()\n"},
    "called_before_redefined": {"__init__": "def helper(): pass\nhelper()\n" + LATER},
    "cyclic_stars": {"__init__": "from .a import *\nlen([])\n" + LATER, "a": "from . import *"},
    "large_in_prose": {"__init__": '"""\nfrom . import bad\n"""', **FILLER, "bad": BAD},
    "only_a_base": {
        "__init__": "import jax\nclass Base:\n    def __init_subclass__(cls):\n        jax.tree_map\n"
    },
}
CASES = {f"case_{name}": files for name, files in {**FAILING, **WORKING}.items()}
IMPORT_EACH = """
import json, sys
sys.path.append(sys.argv[1])
failed = []
for name in sys.argv[2:]:
    try:
        __import__(name)
    except Exception:
        failed.append(name)
print(json.dumps(failed))
"""


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    made = Environment(tmp_path_factory.mktemp("environment"))
    for name, files in CASES.items():
        made.install(name, {f"{name}/{path}.py": code for path, code in files.items()})
    return made


@pytest.fixture(scope="module")
def packages(environment, tmp_path_factory):
    options = "--python", str(environment.prefix), "--target", "jax>=0.4.38", "--output-format", "json"
    with contextlib.redirect_stdout(io.StringIO()) as out:
        main(["deps", *options, str(tmp_path_factory.mktemp("project"))])
    return {each["name"].replace("-", "_"): each for each in json.loads(out.getvalue())["packages"]}


def test_the_cases_really_fail_and_work_as_they_are_listed(environment):
    done = subprocess.run([sys.executable, "-c", IMPORT_EACH, environment.site, *CASES], capture_output=True)
    assert json.loads(done.stdout.splitlines()[-1]) == [f"case_{name}" for name in FAILING]


@pytest.mark.parametrize("name", FAILING)
def test_broken(packages, name):
    package = packages[f"case_{name}"]
    assert package["verdict"] == "broken"
    assert "0.12.2" not in package["imports_on"]
    assert ("0.4.38" in package["imports_on"]) == (name not in ("annotation", "method"))
    assert any(finding["when"] == "import" for finding in package["findings"])


@pytest.mark.parametrize("name", WORKING)
def test_only_at_risk(packages, name):
    package = packages[f"case_{name}"]
    assert package["verdict"] == "at-risk"
    assert {"0.4.38", "0.12.2"} <= set(package["imports_on"])
