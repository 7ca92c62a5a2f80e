"""Guards narrow the releases on which a use is judged."""

import pytest
from running import assert_left_alone, check, fix, verdicts

RANGE = "jax>=0.4.13,<=0.12.2"
HEAD = """
import jax, importlib.metadata, importlib.util, contextlib, pytest
from packaging.version import Version
"""
OLD, NEW = "jax.random.KeyArray", "jax.typeof"


def errors(code, target=RANGE):
    findings = check(HEAD + code.replace("OLD", OLD).replace("NEW", NEW), target)
    return [(finding.symbol, finding.fails_on) for finding in findings if finding.severity == "error"]


IS_OLD = [
    "jax.__version_info__ < (0, 4, 24)",
    "jax.__version_info__[:3] <= (0, 4, 23)",
    "(0, 4, 24) > jax.version.__version_info__",
    "not jax.__version_info__ >= (0, 4, 24)",
    "Version(jax.__version__) < Version('0.4.24')",
    "Version(jax.__version__) < Version('0.4.24.dev0')",
    "Version(importlib.metadata.version('jax')) < Version('0.4.24')",
    "tuple(map(int, jax.__version__.split('.')[:3])) < (0, 4, 24)",
    "hasattr(jax.random, 'KeyArray')",
    "getattr(jax.random, 'KeyArray', None) is not None",
    "'KeyArray' in dir(jax.random)",
]


@pytest.mark.parametrize("condition", IS_OLD)
def test_each_arm_gets_its_releases(condition):
    assert errors(f"if {condition}: OLD") == []
    assert errors(f"FLAG = {condition}\ndef f():\n    if FLAG: OLD") == []
    assert errors(f"def is_old(): return {condition}\nif is_old(): OLD") == []
    ((_, fails_on),) = errors(f"if {condition}: pass\nelse: OLD")
    assert (fails_on[0], fails_on[-1]) == ("0.4.24", "0.12.2")


@pytest.mark.parametrize(
    "code",
    [
        "x = OLD if hasattr(jax.random, 'KeyArray') else None",
        "x = hasattr(jax, 'typeof') and NEW",
        "x = not hasattr(jax, 'typeof') or NEW",
        "if a: pass\nelif not hasattr(jax, 'typeof'): pass\nelse: NEW",
        "if (0, 4) <= jax.__version_info__ < (0, 4, 24) and a: OLD",
        "def f():\n    if not hasattr(jax, 'typeof'):\n        return\n    NEW",
        "def f():\n    assert hasattr(jax, 'typeof')\n    NEW",
        "if jax.__version_info__ < (0, 7):\n    raise ImportError\ndef f(): NEW",
        "V = tuple(map(int, jax.__version__.split('.')))\nLIMIT = (0, 7)\nif V >= LIMIT: NEW",
        "if int(jax.__version__.split('.')[1]) >= 7: NEW",
        "_, minor, _ = jax.__version_info__\nif minor >= 7: NEW",
        "if is_jax_version('>=', '0.7'): NEW",
        "if JAX_VERSION >= (0, 7): NEW",
        "try: OLD\nexcept AttributeError: pass",
        "try: OLD\nexcept: pass",
        "try: x = NEW\nexcept (ImportError, AttributeError): x = None\nif x is not None: NEW",
        "try: x = OLD\nexcept AttributeError: x = jax.random.key",
        "try: from jax import typeof\nexcept ImportError: pass\nelse: NEW",
        "try:\n    from jax import typeof\n    HAS = True\nexcept ImportError:\n    HAS = False\nif HAS: NEW",
        "HAS = True\ntry: from jax.random import KeyArray\nexcept ImportError: HAS = False\nif HAS: OLD",
        "try: from jax import shard_map\nexcept: from jax.experimental.shard_map import shard_map",
        "def f():\n    try: return jax.shard_map\n    except AttributeError: pass\n    jax.core.get_aval",
        "def _old(): OLD\ndef f():\n    if jax.__version_info__ < (0, 4, 24): _old()",
        "class A:\n    def is_new(self): return hasattr(jax, 'typeof')\n"
        "    def f(self):\n        if self.is_new(): NEW",
        "with contextlib.suppress(AttributeError): OLD",
        "with pytest.raises(AttributeError): OLD",
        "@pytest.mark.skipif(jax.__version_info__ < (0, 7), reason='')\ndef test(): NEW",
        "if importlib.util.find_spec('jax.experimental.maps'): import jax.experimental.maps",
    ],
)
def test_guarded_code_has_no_error(code):
    assert errors(code) == []


@pytest.mark.parametrize(
    "code",
    [
        "if a: OLD",
        "class A:\n    def on(self): return False\n    def f(self):\n        if self.on(): OLD",
        "def _old(): OLD\nif jax.__version_info__ < (0, 4, 24): _old()\n_old()",
        "debug = False\nif debug: OLD",
        "if hasattr(jax, 'jit'): OLD",
        "if hasattr(jax.random, 'KeyArray') or a: OLD",
        "if jax.__version_info__ < (0, 5): OLD",
        "if jax.process_index() == 0: OLD",
        "try: OLD\nexcept ImportError: pass",
        "try: from jax.random import KeyArray\nexcept ModuleNotFoundError: pass",
        "try: OLD\nexcept AttributeError: raise RuntimeError",
        "try: OLD()\nexcept Exception: log()",
        "try:\n    def f(): OLD\nexcept AttributeError: pass",
        "try: import other\nexcept ImportError: OLD",
        "try: from jax import typeof\nexcept ImportError: OLD",
    ],
)
def test_other_conditions_hide_nothing(code):
    assert [symbol for symbol, _ in errors(code)] == [OLD]


def test_version_strings_compare_letter_by_letter_as_in_python():
    ((_, fails_on),) = errors("if jax.__version__ < '0.4.24': OLD")
    assert fails_on[0] == "0.10.0"


def test_a_missing_library_is_no_doubt_about_the_name():
    source = "try: import jax\nexcept ImportError: jax = None\ndef f(): jax.tree_map"
    (finding,) = check(source)
    assert finding.fix is not None


def test_the_arms_of_a_fallback_stay_different():
    assert_left_alone("import jax\nm = jax.tree_map if hasattr(jax, 'tree_map') else jax.tree.map\n", RANGE)
    source = "import jax\ntry: m = jax.tree.map\nexcept AttributeError: m = jax.tree_map\n"
    assert verdicts(source, RANGE) == []
    assert_left_alone("import jax\ntry: m = jax.tree_map\nexcept AttributeError: m = jax.tree.map\n", RANGE)


IS_NEW = "jax.__version_info__ >= (0, 7)"
SKIP = f"pytest.mark.skipif(not {IS_NEW}, reason='')"


@pytest.mark.parametrize(
    "code",
    [
        "if module_version(jax) >= (0, 7): NEW",
        "if 'typeof' in jax.__dict__: NEW",
        "if hasattr(jax, 'typeof') is True: NEW",
        "if all(hasattr(jax, name) for name in names): NEW",
        "if SpecifierSet('>=0.7').contains(jax.__version__): NEW",
        "found = signature(jax.numpy.clip)\nif 'a_min' in found.parameters: jax.numpy.clip(x, a_min=1)",
        "if signature(jax.numpy.clip).parameters.get('a_min'): jax.numpy.clip(x, a_min=1)",
        "if 'a_min' in jax.numpy.clip.__code__.co_varnames: jax.numpy.clip(x, a_min=1)",
        "def f(x):\n    x = jax.eval_shape(x)\n    if not hasattr(x, 'to_tangent_aval'): jax.core.get_aval",
        "def ok():\n    try: NEW\n    except AttributeError: return False\n    return True\nif ok(): NEW",
        "def offers(name): return hasattr(jax, name)\nif offers('typeof'): NEW",
        f"def usable(x):\n    if x is None: return False\n    return {IS_NEW}\nif usable(1): NEW",
        f"def _require():\n    assert {IS_NEW}\ndef f():\n    _require()\n    NEW",
        f"class A:\n    new = {IS_NEW}\n    def f(self):\n        if self.new: NEW",
        f"class A:\n    def __init__(self): self.new = {IS_NEW}\n    def f(self):\n        if self.new: NEW",
        f"class A:\n    def _new(self): NEW\n    def f(self):\n        if {IS_NEW}: self._new()",
        f"class A:\n    def setUp(self):\n        if not {IS_NEW}: self.skipTest()\n    def test(self): NEW",
        "def f(x): jax.core.get_aval(x)\nf = getattr(jax, 'typeof', f)\ndef g(): f(1)",
        "def _old(x): jax.core.get_aval(x)\nf = getattr(jax, 'typeof', _old)",
        "f = getattr(jax, 'typeof', lambda x: jax.core.get_aval(x))",
        f"@cache\ndef _new(): NEW\nif {IS_NEW}: _new()",
        f"def f():\n    def _new(): NEW\n    if {IS_NEW}: g(_new)",
        f"pytestmark = [{SKIP}]\ndef test(): NEW",
        f"needs_new = {SKIP}\n@needs_new\ndef test(): NEW",
        f"@pytest.mark.skipif(condition=not {IS_NEW})\ndef test(): NEW",
        f"OK = {IS_NEW}\nif not OK:\n    raise ImportError\ndef f(): NEW",
        f"x = [NEW for _ in y if {IS_NEW}]",
        "match jax.__version_info__:\n    case (0, 4 | 5, _): pass\n    case _: NEW",
        f"def f():\n    if a: return\n    elif not {IS_NEW}: return\n    NEW",
        f"def f():\n    if not {IS_NEW}:\n        if a: return\n        else: return\n    NEW",
        f"def f():\n    if not {IS_NEW}:\n        with a: return\n    NEW",
    ],
)
def test_indirect_guards_have_no_error(code):
    assert errors(code) == []


@pytest.mark.parametrize(
    "code",
    [
        "def f(x):\n    if not hasattr(x, 'to_tangent_aval'): OLD",
        "f = getattr(jax, 'typeof', OLD)",
        "def f(): OLD\ng = getattr(jax, 'typeof', f)",
        "x = jax.numpy.ones(1)\nif not hasattr(x, 'shape'): OLD",
        "if 'x' in signature(f).parameters: OLD",
        f"def either(x):\n    if {IS_NEW}: return x.a\n    return x.b\nif either(1): OLD",
        f"def _require():\n    if a: return\n    assert not {IS_NEW}\ndef f():\n    _require()\n    OLD",
        f"def f():\n    if {IS_NEW}:\n        if a: return\n    OLD",
        f"def f():\n    if a: pass\n    elif {IS_NEW}: return\n    OLD",
        f"def f():\n    if {IS_NEW}:\n        with suppress(E): raise E\n    OLD",
        f"x = [y for y in OLD if not {IS_NEW}]",
        "try: jax.tree_util.tree_map_with_path()\nexcept ValueError: OLD",
        "def f():\n    try: return jax.tree_util.tree_map_with_path()\n    except ValueError: pass\n    OLD",
    ],
)
def test_what_only_resembles_a_guard_hides_nothing(code):
    ((symbol, fails_on),) = errors(code)
    assert (symbol, fails_on[-1]) == (OLD, "0.12.2")


@pytest.mark.parametrize("handler", ["except ValueError: pass", "except Exception: return"])
def test_a_fault_in_a_try_does_not_hide_the_next(handler):
    assert len(errors(f"def f():\n    try:\n        OLD()\n        OLD()\n    {handler}\n    OLD()")) == 3


def test_names_that_need_a_gpu_are_not_unknown():
    assert errors("from jax._src.lib import gpu_triton\ngpu_triton.TritonKernel", "jax==0.12.2") == []


@pytest.mark.parametrize(
    "code",
    [
        "FLAG = False\nif FLAG: OLD",
        "FLAG = True\nif not FLAG: OLD",
        "FLAG = True\nif FLAG: pass\nelif a: OLD",
        "A = False\nB = not A\nx = 1 if B or a else OLD",
        "FLAG = False\nif a and FLAG: OLD",
        "FLAG = True\ndef f():\n    if FLAG:\n        return\n    OLD",
        "def f():\n    flag = False\n    if flag: OLD",
        "if False: OLD",
    ],
)
def test_a_constant_flag_rules_code_out(code):
    assert errors(code) == []


@pytest.mark.parametrize(
    "code",
    [
        "FLAG = True\nif FLAG: OLD",
        "FLAG = False\nif FLAG or a: OLD",
        "FLAG = False\nif FLAG is not None: OLD",
        "FLAG = False\nif a: FLAG = True\nif FLAG: OLD",
        "FLAG = False\ndef on():\n    global FLAG\n    FLAG = True\nif FLAG: OLD",
        "FLAG = False\nglobals()['FLAG'] = a\nif FLAG: OLD",
        "FLAG = False\nfrom local_settings import *\nif FLAG: OLD",
        "FLAG = False\nif not FLAG:\n    raise RuntimeError\nOLD",
        "def f(flag=False):\n    if flag: OLD",
        "def f():\n    seen = False\n    for x in xs:\n        if seen: OLD\n        seen = True",
        "class A:\n    FLAG = False\n    def f(self):\n        if self.FLAG or A.FLAG: OLD",
    ],
)
def test_a_flag_that_may_be_true_hides_nothing(code):
    assert [symbol for symbol, _ in errors(code)] == [OLD]


OPTIONAL_JAX = """\
try:
    import jax
    from jax import tree_map
    HAS_JAX = True
except ImportError:
    HAS_JAX = False
if HAS_JAX:
    jax.tree_leaves(tree_map(f, x))
"""


def test_a_guard_for_a_missing_library_hides_no_break():
    hidden, behind = check(OPTIONAL_JAX, "jax>=0.6")
    assert (hidden.line, hidden.rule, hidden.severity, behind.line) == (3, "removed", "error", 8)
    assert "as if jax weren't installed" in hidden.message
    assert check(fix(OPTIONAL_JAX, "jax>=0.6"), "jax>=0.6") == []


@pytest.mark.parametrize(
    ("source", "is_reported"),
    [
        ("try: from jax import tree_map\nexcept ImportError: tree_map = None", True),
        ("try:\n    import jax\n    T = jax.random.KeyArray\nexcept Exception: jax = None", True),
        ("def f():\n    try: import jax, jax.experimental.maps\n    except ImportError: return", True),
        ("try: from jax import tree_map\nexcept ImportError:\n    def tree_map(f, x): ...", False),
        ("try: from jax import tree_map\nexcept ImportError: from jax.tree_util import tree_map", False),
        ("import jax\ntry: from jax import tree_map\nexcept ImportError: tree_map = None", False),
        ("try: from jax import tree_map\nexcept ImportError: pass\nimport jax", False),
        ("try:\n    import jax\n    from jax import typeof\nexcept ImportError: HAS_TYPEOF = False", False),
        (
            "try:\n    import jax\n    T = jax.random.KeyArray\nexcept (ImportError, AttributeError): pass",
            False,
        ),
    ],
)
def test_a_probe_for_a_name_is_told_from_one_for_the_library(source, is_reported):
    assert any(each.severity == "error" for each in check(source, RANGE)) == is_reported


def test_a_look_at_the_signature_of_a_method():
    source = """
        import inspect
        from flax import nnx
        def step(model, optimizer: nnx.Optimizer, grads):
            if "model" in inspect.signature(optimizer.update).parameters:
                optimizer.update(model, grads)
            else:
                optimizer.update(grads)
    """
    assert verdicts(source, "flax>=0.10") == []
