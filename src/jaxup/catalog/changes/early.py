"""Names of JAX 0.2 and 0.3, which research code still holds."""

from __future__ import annotations

from collections.abc import Iterator

from jaxup.catalog.changes.kinds import Advice, Change, Move, Template, advice

_MODEL = """
from jax.experimental import stax
init, apply = stax.serial(stax.Dense(2), stax.Relu)
result = init(jax.random.PRNGKey(0), (-1, 3))[0], apply([(jnp.ones((3, 2)), jnp.ones(2)), ()], jnp.ones(3))
"""
_STEP = """
from jax.experimental import optimizers
init, update, get = optimizers.adam(0.1)
result = get(update(0, jnp.ones(2), init(jnp.zeros(2))))
"""
_ONE_CLASS = "every array is now a `jax.Array`, which in `isinstance` matches traced ones too"
_SHARDING = "pass `in_shardings` and `out_shardings` to `jax.jit`"


def _indexed(old: str, method: str) -> Template:
    """`asarray`, because these took NumPy's arrays too."""
    hints = "indices_are_sorted=indices_are_sorted, unique_indices=unique_indices"
    return Template(
        f"jax.ops.index_{old}",
        "x, idx, y, indices_are_sorted=False, unique_indices=False",
        f"jax.numpy.asarray(x).at[idx].{method}(y, {hints})",
        f"x = np.arange(6.0).reshape(2, 3)\nresult = (jax.ops.index_{old}(x, jax.ops.index[1, 1:], 4.5),"
        f" jax.ops.index_{old}(jnp.arange(3), jnp.array([0, 2]), 1, True, unique_indices=True))",
        summary=f"use `jax.numpy.asarray(x).at[idx].{method}(y)`",
    )


def _array_class(old: str) -> Iterator[Change]:
    function = "def same(x: {}):\n    return x\nresult = same(jnp.ones(2))"
    yield Move(old, ("jax.Array",), f"Alias = {old}\n{function.format('Alias')}", only_annotates=True)
    yield Advice(old, _ONE_CLASS)


def _renamed(old: str, new: str, example: str) -> Move:
    return Move(old, (new,), example.replace("OLD", old))


CHANGES: tuple[Change, ...] = (
    _indexed("update", "set"),
    *(_indexed(method, method) for method in ("add", "min", "max")),
    _indexed("mul", "multiply"),
    _renamed("jax.ops.index", "jax.numpy.s_", "result = OLD[1:, 0], OLD[2]"),
    *(
        _renamed(f"{module}.partial", "functools.partial", "result = OLD(max, 3)(1)")
        for module in ("jax", "jax.lax", "jax.util")
    ),
    _renamed("jax.api", "jax", "from jax import api\nresult = api.grad(jnp.sin)(1.0)"),
    _renamed("jax.experimental.stax", "jax.example_libraries.stax", _MODEL),
    _renamed("jax.experimental.optimizers", "jax.example_libraries.optimizers", _STEP),
    *_array_class("jax.numpy.DeviceArray"),
    Move(
        "jax.numpy.DeviceArray",
        ("jax.Array",),
        "result = [isinstance(x, jnp.DeviceArray) for x in (jnp.ones(1), np.ones(1))]",
        assumes="it may match traced arrays too, which before JAX 0.4 it didn't",
    ),
    *_array_class("jax.interpreters.xla.DeviceArray"),
    *_array_class("jax.interpreters.pxla.ShardedDeviceArray"),
    *advice("jax.interpreters.xla", "_DeviceArray Buffer", _ONE_CLASS),
    *advice("jaxlib.xla_extension", "DeviceArray DeviceArrayBase Buffer", _ONE_CLASS),
    Advice("jax._src.device_array", _ONE_CLASS),
    _renamed("jax.interpreters.xla.Device", "jax.Device", "result = isinstance(jax.devices()[0], OLD)"),
    Advice("jax.interpreters.xla.xla_call_p", "jaxprs hold `jax.extend.core.primitives.jit_p` instead"),
    Template("jax.numpy.msort", "a", "jax.numpy.sort(a, axis=0)", "result = jnp.msort(jnp.eye(2))"),
    *(
        _renamed(f"jax.profiler.{old}", f"jax.profiler.{new}", example)
        for old, new, example in (
            ("TraceContext", "TraceAnnotation", "with OLD('name'):\n    result = 1"),
            ("StepTraceContext", "StepTraceAnnotation", "with OLD('name'):\n    result = 1"),
            ("trace_function", "annotate_function", "result = OLD(abs, name='name')(-1)"),
        )
    ),
    Advice("jax.config.FLAGS", "read an option as an attribute, such as `jax.config.jax_enable_x64`"),
    Advice("jax.config.flags", "read an option as an attribute, such as `jax.config.jax_enable_x64`"),
    *advice(
        "jax",
        "custom_transforms defjvp defjvp_all defvjp defvjp_all",
        "define derivatives with `jax.custom_jvp` or `jax.custom_vjp`",
    ),
    *advice("jax", "mask shapecheck", "pad to a fixed shape, and mask with `jax.numpy.where`"),
    Advice("jax.invertible", "save memory in the backward pass with `jax.checkpoint`"),
    Advice("jax.soft_pmap", "use `jax.vmap` inside `jax.shard_map`"),
    Advice("jax.lax_linalg", "it is now `jax.lax.linalg`"),
    Advice("jax.lax.select_p", "jaxprs hold `jax.lax.select_n_p`, which takes the false case first"),
    Advice("jax.scipy.linalg.polar_unitary", "`jax.scipy.linalg.polar` gives the unitary factor first"),
    *advice(
        "jax.test_util",
        "JaxTestCase JaxTestLoader BufferDonationTestCase",
        "use `absl.testing` or `unittest`, and compare arrays with `numpy.testing`",
    ),
    Advice("jax.experimental.ann", "`approx_max_k` and `approx_min_k` are in `jax.lax`"),
    Advice("jax.experimental.loops", "write the loop with `jax.lax.fori_loop`, `while_loop` or `scan`"),
    Advice("jax.experimental.optix", "it became the Optax library"),
    Advice("jax.experimental.vectorize", "use `jax.numpy.vectorize` with its `signature`"),
    Advice("jax.experimental.sharded_jit", _SHARDING),
    Advice("jax.interpreters.sharded_jit", _SHARDING),
    Advice("jax.experimental.maps.mesh", "enter `jax.set_mesh(jax.sharding.Mesh(devices, axis_names))`"),
    Advice("jax.experimental.pjit.FROM_GDA", "leave out `in_shardings`: an array brings its own"),
    Advice(
        "jax.experimental.global_device_array",
        "a `jax.Array` may span processes; make one with `jax.make_array_from_callback`",
    ),
    Advice("jax.experimental.gda_serialization", "it is now `jax.experimental.array_serialization`"),
)
