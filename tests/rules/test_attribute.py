import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from running import assert_fixed, assert_left_alone, check, fix

from jaxup import api

JAX = "import jax\nimport jax.numpy as jnp\nimport numpy as np\n"
NNX = JAX + "import optax\nfrom flax import nnx\n"
RULES = ("attribute", "deprecated")


def found(body, *target, head=JAX, select=RULES):
    return [(each.severity, each.symbol) for each in check(head + body, *target, select=select)]


@pytest.mark.parametrize(
    "body",
    [
        "def f(x: jax.Array): return x.split(2)",
        "def f(x: 'jnp.ndarray | None'): return x.split(2)",
        "from typing import Optional\nTensor = jnp.ndarray\ndef f(x: Optional[Tensor]): return x.split(2)",
        "import chex\ndef f(x: chex.Array): return x.split(2)",
        "from jaxtyping import Array, Float\ndef f(x: Float[Array, 'n']): return x.split(2)",
        "def f(xs: list[jax.Array]):\n    for x in xs:\n        x.split(2)",
        "x = jnp.ones(4)\ny = (x[1:] * 2).reshape(-1).T\ny.split(2)",
        "x = jnp.ones(4)\nfor _ in range(3):\n    x += 1\nx.split(2)",
        "x = jax.nn.relu(y).at[0].set(1)\nx.split(2)",
        "def f(x):\n    if isinstance(x, jax.Array):\n        return x.split(2)",
        "def f(x):\n    assert isinstance(x, jax.Array)\n    return x.split(2)",
        "def make() -> jax.Array: ...\nx: jax.Array = make()\nx.split(2)",
        "class A:\n    def f(self):\n        return self.w.split(2)\n"
        "    def g(self):\n        self.w = jnp.eye(2)",
    ],
)
def test_a_known_array_gives_an_error(body):
    assert found(body) == [("error", "jax.Array.split")]


@pytest.mark.parametrize(
    ("body", "symbol"),
    [
        ("jax.devices()[0].transfer_to_infeed(x)", "jax.Device.transfer_to_infeed"),
        ("jax.jit(f).lower(1).compile().input_layouts", "jax.stages.Compiled.input_layouts"),
        ("jax.ShapeDtypeStruct((), int).named_shape", "jax.ShapeDtypeStruct.named_shape"),
        ("from jax import config\nconfig.define_bool_state('a', True, '')", "jax.config.define_bool_state"),
        ("jnp.ones(2).clip(0, 1, out=None)", "jax.Array.clip"),
    ],
)
def test_other_classes_and_keywords(body, symbol):
    assert found(body) == [("error", symbol)]


@pytest.mark.parametrize(
    "body",
    [
        "def f(x): return x.split(2)",
        "def f(x: str): return x.split(sep)",
        "def f(x: np.ndarray): return x.device_buffer",
        "def f(named_array): return named_array.named_shape",
        "np.ones(2).argsort(kind='stable')",
        "def f(x: jax.typing.ArrayLike): return x.argsort(kind='stable')",
        "import torch\nx = torch.ones(2)\nx.split(1), x.device(), torch.device('cpu')",
        "import torch\ndef f(x: jax.Array):\n    x = torch.as_tensor(x)\n    return x.split(2)",
        "import torch\ndef f(x: jax.Array):\n    return x.split(2) if isinstance(x, torch.Tensor) else x",
        "class A:\n    def device(self): ...\ndef f(a): return a.device()",
        "def f(x): return x.device_buffer if hasattr(x, 'device_buffer') else x",
        "def f(x: jax.Array):\n    try:\n        return x.device()\n    except (AttributeError, TypeError):\n"
        "        return x.device",
        "jnp.array_str(x).split(sep), jnp.ones(2).device, jax.random.split(key)",
        "jax.config.jax_enable_memories  # x.device_buffer",
        "x.at[0].set(True), x.at[0].get(mode='clip'), table['a'].get(key, True)",
    ],
)
def test_nothing_is_reported(body):
    assert found(body) == []


def test_a_guess_is_a_warning_with_an_unsafe_fix_and_needs_jax_in_the_file():
    body = "def f(x): return x.device_buffer\n"
    assert found(body) == [("warning", "jax.Array.device_buffer")]
    assert found(body, head="") == []
    assert_left_alone(JAX + body)
    assert fix(JAX + body, unsafe=True).endswith("x.addressable_data(0)\n")


def test_a_deprecated_member_follows_the_choice_of_rules():
    body = "jnp.ones(2).device_buffer"
    (finding,) = check(JAX + body, "jax==0.4.25", select=("deprecated",))
    assert (finding.rule, finding.severity) == ("deprecated", "warning")
    assert found(body, "jax==0.4.25", select=("attribute",)) == []
    assert found("def f(x): return x.device_buffer", "jax==0.4.25") == []


def test_a_keyword_newer_than_the_floor_names_the_floor():
    (finding,) = check(JAX + "jnp.ones(2).at[0].set(1, wrap_negative_indices=False)", "jax>=0.5.0")
    assert finding.floor == "0.7.0"


@pytest.mark.parametrize(
    ("before", "after", "target"),
    [
        ("x.device().id", "x.device.id", "jax>=0.4.31"),
        ("x.device().id", "next(iter(x.devices())).id", "jax>=0.4.25"),
        ("x.split(2, axis=0)", "jnp.split(x, 2, axis=0)", "jax>=0.4.25"),
        ("x.device_buffers[0]", "[shard.data for shard in x.addressable_shards][0]", "jax>=0.4.25"),
        ("x.argsort(kind='stable')", "x.argsort()", "jax>=0.4.25"),
        ("x.at[0].set(1, True)", "x.at[0].set(1, indices_are_sorted=True)", "jax>=0.4.25"),
    ],
)
def test_array_fixes(before, after, target):
    head = JAX + "x = jnp.ones(4)\n"
    assert_fixed(f"{head}{before}\n", f"{head}{after}\n", target)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("print(p.value)", "print(p.get_value())"),
        ("p.value = p.value + 1", "p.set_value(p.get_value() + 1)"),
        ("p.value *= 2", "p.set_value(p.get_value() * 2)"),
        ("p.value = 1, 2", "p.set_value((1, 2))"),
        ("p.value, a = 1, 2", "p.value, a = 1, 2"),
        ("a = p.value = 1", "a = p.value = 1"),
        ("f'{p.value=}'", "f'{p.value=}'"),
        ("p.dtype, p.shape", "p.dtype, p.shape"),
    ],
)
def test_variable_fixes(before, after):
    head = NNX + "p = nnx.Param(1)\n"
    assert_fixed(f"{head}{before}\n", f"{head}{after}\n")


class Box:
    def __init__(self, value):
        self.value = value

    def get_value(self):
        return self.value

    def set_value(self, value):
        self.value = value


EXPRESSIONS = st.recursive(
    st.sampled_from(["2", "-3", "p.value"]),
    lambda inner: st.builds(
        str.format, st.sampled_from(["{} - {}", "{} * {}", "({}) or {}", "{} if 0 else {}"]), inner, inner
    ),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.sampled_from(["=", "-=", "*="]), EXPRESSIONS)
def test_a_rewritten_assignment_gives_the_same_value(operator, expression):
    head, statement = NNX + "p = nnx.Param(5)\n", f"p.value {operator} {expression}\n"
    rewritten = fix(head + statement, unsafe=True).removeprefix(head)
    before, after = Box(5), Box(5)
    exec(statement, {"p": before})
    exec(rewritten, {"p": after})
    assert (".value" in rewritten, after.value) == (False, before.value)


def test_variables_are_found_in_a_models_fields():
    body = """
class Model(nnx.Module):
    def __init__(self, rngs):
        self.linear = nnx.Linear(1, 1, rngs=rngs)
        self.kind = Kind.A
    def __call__(self):
        return self.linear.kernel.value, self.kind.value, self.linear.kernel.dtype
"""
    assert found(body, head=NNX) == [("warning", "flax.nnx.Variable.value")]


def test_the_optimizers_model():
    step = "def step(model, optimizer, grads):\n    optimizer.update({})\n"
    assert_fixed(NNX + step.format("grads"), NNX + step.format("model, grads"), unsafe=True)
    assert_left_alone(NNX + step.format("grads"), "flax>=0.10.0", unsafe=True)
    assert found("def f(opt, g, s):\n    return opt.update(g)", head=NNX) == []
    assert found("ema = nnx.EMA(nnx.Linear(1, 1))\nema.update(model)", head=NNX) == []
    assert found("def f(opt: nnx.Optimizer): opt.model\nf(nnx.ModelAndOptimizer(m, tx))", head=NNX) == []
    rebound = NNX + "opt = nnx.Optimizer(a, tx, wrt=nnx.Param)\na = 1\nopt.model\n"
    assert found(rebound, head="") == [("error", "flax.nnx.Optimizer.model")]
    assert_left_alone(rebound, unsafe=True)


def test_the_prefilter_keeps_each_kind_of_member_fault():
    body = (
        "x = jnp.ones(4)\nx.device(), x.split(2), x.sort(kind='stable'), x.at[0].get(True)\n"
        "x.clip(out=None)\n"
        "x.at[0].add(1, wrap_negative_indices=False), x.to_device(d), jax.config.FLAGS\n"
        "nnx.Param(x).value, nnx.Optimizer(m, tx).update(g)\n"
    )
    assert len(found(body, "jax>=0.4.13", head=NNX)) >= 9


@pytest.mark.parametrize(("added", "safety"), [("1", "safe"), ("jnp.ones(2)", "safe"), ("other", "unsafe")])
def test_adding_to_a_variable_may_work_in_place(added, safety):
    source = f"import jax.numpy as jnp\nfrom flax import nnx\nv = nnx.Variable(start)\nv.value += {added}\n"
    assert [each.fix.safety for each in check(source)] == [safety]


@pytest.mark.parametrize(("base", "is_fixed"), [("nnx.Param", False), ("object", True)])
def test_a_subclass_with_its_own_value_stops_the_fix(tmp_path, base, is_fixed):
    (tmp_path / "requirements.txt").write_text("flax>=0.12.1\n")
    (tmp_path / "own.py").write_text(f"{NNX}class Own({base}):\n    @property\n    def value(self): ...\n")
    (tmp_path / "use.py").write_text(f"{NNX}def read(p: nnx.Param):\n    return p.value\n")
    assert bool(api.fix(tmp_path, diff=True).diffs) == is_fixed
