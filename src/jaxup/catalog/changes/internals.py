"""The tracing machinery and helpers that JAX once exported."""

from __future__ import annotations

from collections.abc import Iterator

from jaxup.catalog.changes.kinds import PRIVATE_WILL_DO, Advice, Change, Move, Template, advice

_AVAL = "jax.core.ShapedArray((2,), np.dtype('int32'))"
_INTERNAL = (
    "it was internal to JAX's tracing, and has no public successor; `jax.extend` has what is supported"
)
_DIMENSION = "typing.Union[int, typing.Any]"
_LOWERING = "register a lowering with `jax.interpreters.mlir.register_lowering`"
_INTERPRETER = """
values = {}
def write(variable, value):
    values[variable] = value
write(jax.core.unitvar, jax.core.unit)
values[jax.core.unitvar] = jax.core.unit
jaxpr = jax.make_jaxpr(lambda x: x)(1.0).jaxpr
write(jaxpr.invars[0], 2.0)
result = values[jaxpr.outvars[0]]
"""
_BATCHED = """
import jax.extend.core
from jax.interpreters import batching
primitive = jax.extend.core.Primitive('add')
batching.primitive_batchers[primitive] = lambda xs, axes: (xs[0] + (axes[1] is batching.not_mapped), 0)
result = jax.vmap(primitive.bind, (0, None))(jnp.ones(2), 1.0)
"""


def _typeof(old: str) -> Iterator[Move]:
    example = f"aval = {old}(np.zeros((2, 3), 'int32'))\nresult = aval.shape, aval.dtype.name, aval.weak_type"
    yield Move(old, ("jax.typeof",), example)
    # Before that, the abstract value of a concrete array held the array.
    assumes = "nothing counts on a `TypeError` for what only looks like an array, such as a sparse one"
    yield Move(old, ("jax.api_util.shaped_abstractify",), example, assumes, since="0.4.36")


def _safe_zip(old: str) -> Iterator[Change]:
    example, new = f"result = {old}('ab', (1, 2))", "list(zip(*args, strict=True))"
    yield Template(old, "*args", new, example, since="0.4.31")
    private = ("jax._src.util.safe_zip",)
    yield Move(old, private, f"zip = {old}\nresult = zip('ab', (1, 2))", assumes=PRIVATE_WILL_DO)


def _no_op(short: str, parameters: str, arguments: str) -> Template:
    example = f"aval = {_AVAL}\nresult = jax.core.{short}({arguments}).shape"
    return Template(
        f"jax.core.{short}",
        parameters,
        parameters.partition(",")[0],
        example,
        since="0.4.36",
        summary="use its first argument, which it only returned",
    )


def _type_alias(old: str, new: str) -> Template:
    example = f"Alias = {old}\nresult = len(Alias.__args__), 'int' in str(Alias), 'Any' in str(Alias)"
    return Template(old, "", new, example, is_value=True)


def _registration(old: str, method: str = "") -> Template:
    """A call that entered a primitive in a table that JAX no longer has."""
    call = f"{old}.{method}" if method else old
    example = f"primitive = type(jax.lax.sin_p)('own')\n{call}(primitive)\nresult = primitive.name"
    summary = "delete the statement, since JAX no longer keeps that list"
    return Template(old, "", "", example, since="0.4.15", summary=summary, method=method)


def _equal(short: str) -> Template:
    example = f"result = jax.core.{short}(2, 2), jax.core.{short}(2, 3)"
    return Template(
        f"jax.core.{short}", "x, y", "x == y", example, assumes="both are dimensions, not tracers"
    )


CHANGES: tuple[Change, ...] = (
    *_typeof("jax.core.get_aval"),
    *_typeof("jax.core.concrete_aval"),
    *_typeof("jax.interpreters.xla.abstractify"),
    _no_op("raise_to_shaped", "aval", "aval"),
    _no_op("lattice_join", "x, y", "aval, aval")._replace(
        assumes="nothing counts on its check that both match"
    ),
    _equal("definitely_equal"),
    _equal("symbolic_equal_dim"),
    *_safe_zip("jax.util.safe_zip"),
    *_safe_zip("jax.core.safe_zip"),
    Template(
        "jax.util.unzip2",
        "xys",
        "tuple(zip(*[(a, b) for a, b in xys])) or ((), ())",
        "result = jax.util.unzip2([(1, 'a'), (2, 'b')]), jax.util.unzip2([])[0]",
    ),
    Advice(
        "jax.util", "these were helpers for JAX's own code, so keep a copy of the few lines that you need"
    ),
    Advice("jax.util.to_dlpack", "pass the array itself to the other library's `from_dlpack`"),
    Move("jax.core.dtypes", ("jax.dtypes",), "result = jax.core.dtypes.canonicalize_dtype(float).name"),
    Move("jax.core.ref", ("weakref.ref",), "result = jax.core.ref(int)()"),
    Move(
        "jax.core.lu",
        ("jax.extend.linear_util",),
        "result = jax.core.lu.WrappedFun",
    ),
    *(
        Move(
            f"{module}.source_info_util",
            ("jax.extend.source_info_util",),
            f"result = str({module}.source_info_util.current_name_stack())",
        )
        for module in ("jax.core", "jax.interpreters.ad")
    ),
    Move("jax.core.AxisName", ("collections.abc.Hashable",), "result = isinstance('i', jax.core.AxisName)"),
    Move(
        "jax.core.no_effects",
        ("jax.extend.core.no_effects",),
        "result = jax.make_jaxpr(abs)(1.0).effects == jax.core.no_effects",
    ),
    Template(
        "jax.core.non_negative_dim",
        "d",
        "jax.core.max_dim(d, 0)",
        "result = jax.core.non_negative_dim(-2), jax.core.non_negative_dim(3)",
    ),
    Template(
        "jax.core.is_opaque_dtype",
        "dtype",
        "jax.dtypes.issubdtype(dtype, jax.dtypes.extended)",
        "result = [jax.core.is_opaque_dtype(x.dtype) for x in (jax.random.key(0), jnp.ones(1))]",
        assumes="it is given a dtype",
        safe_for=("dtype", "dtype"),
    ),
    Advice("jax.core.has_opaque_dtype", "test `jax.dtypes.issubdtype(x.dtype, jax.dtypes.extended)`"),
    _type_alias("jax.core.DimSize", _DIMENSION),
    _type_alias("jax.core.Shape", f"typing.Sequence[{_DIMENSION}]"),
    Advice("jax.core.dimension_as_value", "turn a dimension into a value with `jax.numpy.array`"),
    Advice("jax.core.check_valid_jaxtype", "raise `TypeError` unless `jax.extend.core.valid_jaxtype(x)`"),
    Advice("jax.core.axis_frame", "`jax.lax.axis_size(name)` gives the size of a named axis"),
    Advice("jax.core.full_lower", "tracers no longer need lowering, so use the argument itself"),
    Template(
        "jax.core.unitvar",
        "",
        "",
        _INTERPRETER,
        assumes="the statement only stores the value of the unit variable",
        since="0.3.10",
        is_value=True,
        summary="delete the statement, since jaxprs no longer hold units",
    ),
    *advice("jax.core", "unit unitvar", "jaxprs no longer hold units, so drop the code that handles them"),
    Advice("jax.core.token", "make a token with `jax.lax.create_token`"),
    *advice(
        "jax.core",
        "ConcreteArray UnshapedArray",
        "every array's abstract value is now a `jax.core.ShapedArray`; to tell whether a value is known while"
        " tracing, test `not isinstance(x, jax.core.Tracer)`",
    ),
    *advice(
        "jax.core",
        "thread_local_state cur_sublevel new_main new_base_main new_sublevel MainTrace Sublevel TraceStack",
        "the stack of traces is gone: compare `jax.extend.core.get_opaque_trace_state()` to notice another"
        " trace, and enter your own with `jax.extend.core.set_current_trace`",
    ),
    *advice(
        "jax.core",
        "CallPrimitive call_impl",
        "make such a primitive with `jax.extend.core.create_call_primitive`",
    ),
    *advice(
        "jax.extend.core",
        "CallPrimitive call_impl",
        "make such a primitive with `jax.extend.core.create_call_primitive`",
    ),
    Advice(
        "jax.core.pytype_aval_mappings",
        "`jax.typeof(x)` gives a value's abstract type; to pass a class of your own to JAX, register it with"
        " `jax.tree_util.register_pytree_node`",
    ),
    Advice("jax.core", _INTERNAL),
    Advice("jax.abstract_arrays", "`ShapedArray` is in `jax.core`, and `array_types` in `jax.extend.core`"),
    Move(
        "jax.linear_util",
        ("jax.extend.linear_util",),
        "from jax import linear_util as lu\nresult = lu.WrappedFun, lu.StoreException",
    ),
    Advice("jax.extend.ffi", "it is now `jax.ffi`"),
    Move(
        "jax.extend.core.primitives.pjit_p",
        ("jax.extend.core.primitives.jit_p",),
        "from jax.extend.core import primitives\n"
        "result = jax.make_jaxpr(jax.jit(abs))(1.0).eqns[0].primitive is primitives.pjit_p",
    ),
    Advice("jax.extend.mlir.dialects.mhlo", "use `jax.extend.mlir.dialects.stablehlo`"),
    Template("jax.interpreters.batching.not_mapped", "", "None", _BATCHED, is_value=True),
    Advice("jax.interpreters.batching.NotMapped", "it was `type(None)`"),
    Advice("jax.interpreters.mlir.custom_call", "lower a custom call with `jax.ffi.ffi_lowering`"),
    Move(
        "jax.interpreters.mlir.hlo",
        ("jax.extend.mlir.dialects.stablehlo",),
        "result = jax.interpreters.mlir.hlo.AddOp",
    ),
    Move(
        "jax.interpreters.mlir.func_dialect",
        ("jax.extend.mlir.dialects.func",),
        "result = jax.interpreters.mlir.func_dialect.FuncOp",
    ),
    _registration("jax.interpreters.pxla.multi_host_supported_collectives", "add"),
    _registration("jax.interpreters.xla.register_collective_primitive"),
    _registration("jax.interpreters.xla.register_initial_style_primitive"),
    Advice(
        "jax.interpreters.pxla.multi_host_supported_collectives",
        "JAX no longer keeps this list, so drop the code that adds to it",
    ),
    Advice("jax.interpreters.pxla.device_put", "use `jax.device_put`"),
    Advice(
        "jax.interpreters.pxla.make_sharded_device_array", "use `jax.make_array_from_single_device_arrays`"
    ),
    Advice("jax.interpreters.pxla.MeshAxisName", "annotate with `collections.abc.Hashable`"),
    Advice(
        "jax.interpreters.pxla.thread_resources",
        "read `jax.sharding.get_abstract_mesh()`, after changing each `with mesh:` to"
        " `with jax.set_mesh(mesh):`, since it doesn't see the former",
    ),
    *advice(
        "jax.interpreters.pxla",
        "Chunked NoSharding Replicated ShardedAxis ShardingSpec Unstacked spec_to_indices MapTracer"
        " PmapExecutable parallel_callable xla_pmap_p",
        "`jax.pmap` is now built on `jax.shard_map`, and `jax.NamedSharding` says where its arrays are",
    ),
    *advice(
        "jax.interpreters.xla",
        "TranslationContext TranslationRule XlaOp backend_specific_translations register_translation"
        " translations xla_destructure",
        _LOWERING,
    ),
    *advice(
        "jax.interpreters.xla",
        "register_collective_primitive register_initial_style_primitive",
        "a primitive no longer needs this, so drop the call",
    ),
    Advice(
        "jax.interpreters.xla.canonicalize_dtype",
        "`jax.dtypes.canonicalize_dtype` takes a dtype; for a value, use `jax.numpy.asarray`",
    ),
    Advice("jax.interpreters", _INTERNAL),
)
