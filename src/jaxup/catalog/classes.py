"""What is known of the libraries' classes: their other names, and what functions and members return.

A class goes by its name in the catalog, and `[name]` is a collection of its instances.
"""

from __future__ import annotations

from jaxup import catalog

ARRAY = "jax.Array"
INDEXER = "jax.Array.at"
INDEXED = "jax.Array.at[]"
CONFIG = "jax.config"
DEVICE = "jax.Device"
MESH = "jax.sharding.Mesh"
SPEC = "jax.sharding.PartitionSpec"
JITTED = "jax.stages.Wrapped"
LOWERED = "jax.stages.Lowered"
COMPILED = "jax.stages.Compiled"
LINEN_MODULE = "flax.linen.Module"
LINEN_VARIABLES = "flax.linen.Module.init()"
NNX_MODULE = "flax.nnx.Module"
VARIABLE = "flax.nnx.Variable"
STATE = "flax.nnx.State"
STATE_ITEM = "flax.nnx.State[]"
"""A variable, or a nested state."""
OPTIMIZER = "flax.nnx.Optimizer"
EARLY_STOPPING = "flax.training.early_stopping.EarlyStopping"
_SHARDING = "jax.sharding.NamedSharding"
_JAXPR = "jax.extend.core.Jaxpr"
_CLOSED_JAXPR = "jax.extend.core.ClosedJaxpr"
_TREE_DEFINITION = "jax.tree_util.PyTreeDef"


def _each(prefix: str, names: str, value: str) -> dict[str, str]:
    return {f"{prefix}.{name}": value for name in names.split()}


_LAYERS = (
    "Module Conv ConvTranspose Embed Einsum BatchNorm LayerNorm RMSNorm GroupNorm InstanceNorm Sequential "
    "MultiHeadAttention LSTMCell OptimizedLSTMCell GRUCell SimpleCell RNN Bidirectional PReLU"
)
_OTHER_NAMES = {
    **_each("jax.numpy", "ndarray DeviceArray", ARRAY),
    **_each("jax.random", "KeyArray PRNGKeyArray", ARRAY),
    **_each("jaxtyping", "Array PRNGKeyArray Scalar", ARRAY),
    **_each("chex", "Array ArrayDevice ArraySharded ArrayBatched PRNGKey", ARRAY),
    **_each("flax.typing", "Array PRNGKey", ARRAY),
    **_each("flax.nnx", "Param BatchStat Cache Intermediate LoRAParam VariableState", VARIABLE),
    **_each("flax.nnx", f"{_LAYERS} Linear LinearGeneral LoRA LoRALinear", NNX_MODULE),
    **_each("flax.linen", f"{_LAYERS} Dense DenseGeneral MultiHeadDotProductAttention Dropout", LINEN_MODULE),
    **_each("jax.experimental", "maps.Mesh", MESH),
    **_each("jax.experimental", "PartitionSpec pjit.PartitionSpec", SPEC),
    "jax.interpreters.pxla.Mesh": MESH,
    "jax.P": SPEC,
    "jax.NamedSharding": _SHARDING,
    "jax.core.Tracer": ARRAY,
    "jax.core.Jaxpr": _JAXPR,
    "jax.core.ClosedJaxpr": _CLOSED_JAXPR,
    "jax.lib.xla_client.Device": DEVICE,
    "chex.Device": DEVICE,
    "flax.core.frozen_dict.FrozenDict": "flax.core.FrozenDict",
    EARLY_STOPPING: EARLY_STOPPING,
}
CONFIG_OBJECTS = frozenset({CONFIG, "jax.config.config", "jax._src.config.config"})
MAYBE_ARRAYS = frozenset({"jax.typing.ArrayLike", "jaxtyping.ArrayLike", "chex.Numeric"})

_RESULTS = {
    **_each("jax", "devices local_devices", f"[{DEVICE}]"),
    **_each("jax", "jit experimental.pjit.pjit", JITTED),
    **_each("jax", "make_array_from_callback make_array_from_single_device_arrays image.resize", ARRAY),
    **_each("jax", "tree.structure tree_util.tree_structure", _TREE_DEFINITION),
    **_each("flax.nnx", "state variables", STATE),
    "jax.make_mesh": MESH,
    "jax.typeof": "jax.core.ShapedArray",
}
_ARRAY_MODULES = frozenset(
    {"jax.numpy", "jax.numpy.linalg", "jax.numpy.fft", "jax.lax", "jax.lax.linalg", "jax.random", "jax.nn"}
    | {"jax.ops", "jax.scipy.linalg", "jax.scipy.special", "jax.scipy.signal"}
)
_NO_ARRAY_FROM = (
    *("array_repr", "array_str", "broadcast_shapes", "can_cast", "dtype", "einsum_path", "finfo", "iinfo"),
    *("frompyfunc", "get_", "iscomplexobj", "isdtype", "isrealobj", "isscalar", "issub", "iterable", "load"),
    *("ndim", "printoptions", "promote_types", "result_type", "save", "set_", "shape", "size", "vectorize"),
    *("all_", "associative_scan", "axis_size", "composite", "cond", "conv_dimension", "custom_", "fori_loop"),
    *("map", "optimization_barrier", "padtype", "platform_", "pmax", "pmean", "pmin", "ppermute", "pshuffle"),
    *("psum", "pvary", "reduce", "scan", "switch", "while_loop", "key_impl", "default_prng_impl"),
)
KEEPS_CLASS = frozenset(
    {"jax.lax.stop_gradient", "jax.lax.with_sharding_constraint", "jax.block_until_ready", "flax.nnx.clone"}
)
COLLECTORS = frozenset(f"builtins.{name}" for name in ("list", "tuple", "sorted", "iter", "reversed"))

_ARRAY_METHODS = (
    "addressable_data all any argmax argmin argsort astype block_until_ready clip conj copy cumprod cumsum "
    "diagonal dot flatten max mean min prod ravel repeat reshape round sort squeeze std sum swapaxes take "
    "trace transpose var view"
)
METHOD_RESULTS = {
    **_each(ARRAY, _ARRAY_METHODS, ARRAY),
    **_each(INDEXED, "add apply divide get max min mul multiply power set subtract", ARRAY),
    **_each(LINEN_MODULE, "init lazy_init", LINEN_VARIABLES),
    f"{ARRAY}.devices": f"[{DEVICE}]",
    f"{JITTED}.lower": LOWERED,
    f"{JITTED}.trace": "jax.stages.Traced",
    "jax.stages.Traced.lower": LOWERED,
    f"{LOWERED}.compile": COMPILED,
    f"{VARIABLE}.to_state": VARIABLE,
    f"{VARIABLE}.replace": VARIABLE,
}
ATTRIBUTES = {
    **_each(ARRAY, "T mT real imag", ARRAY),
    **_each(ARRAY, "addressable_shards global_shards", "[jax.Shard]"),
    **_each(_SHARDING, "device_set addressable_devices", f"[{DEVICE}]"),
    f"{ARRAY}.at": INDEXER,
    f"{ARRAY}.sharding": _SHARDING,
    "jax.Shard.data": ARRAY,
    "jax.Shard.device": DEVICE,
    f"{_SHARDING}.spec": SPEC,
    f"{_SHARDING}.mesh": MESH,
    f"{_CLOSED_JAXPR}.jaxpr": _JAXPR,
    f"{MESH}.local_devices": f"[{DEVICE}]",
}
LAYER_VARIABLES = frozenset({"kernel", "bias", "scale", "embedding", "mean", "var"})
"""The attributes in which NNX's own layers keep variables."""
ITEMS = {ARRAY: ARRAY, INDEXER: INDEXED, STATE: STATE_ITEM, STATE_ITEM: STATE_ITEM}


def class_named(dotted: str) -> str | None:
    if dotted in _OTHER_NAMES:
        return _OTHER_NAMES[dotted]
    library = catalog.owner(dotted.partition(".")[0])
    return dotted if library and dotted in library.classes and dotted != CONFIG else None


def result_of(function: str) -> str | None:
    """A function that returns several arrays counts as returning one: its items are arrays too."""
    module, _, name = function.rpartition(".")
    if module in _ARRAY_MODULES and name.islower():
        return None if name.startswith(_NO_ARRAY_FROM) else ARRAY
    return _RESULTS.get(function) or class_named(function)
