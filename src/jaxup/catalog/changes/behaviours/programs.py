"""Changes in JAX's transformations, trees, sharding, random numbers and requirements."""

from __future__ import annotations

from jaxup.catalog.changes.behaviours.kind import ONLY_RAISES, Behaviour, under

TREE_MAPS = (
    *under("jax", "tree.map tree_util.tree_map tree_map tree_multimap tree_util.tree_multimap"),
    *under("jax", "tree.map_with_path tree_util.tree_map_with_path"),
)
_DRAW = "draws = jax.random.randint(jax.random.PRNGKey(7), (4,), 0, 100)\nresult = draws"
_MESH = "mesh = jax.sharding.Mesh(jax.devices()[:1], ('x',))\n"
_BOX = "class Box:\n    def __jax_array__(self):\n        return jnp.ones(2)\n"
_SCALE = "def scale(x, factor):\n    return x * factor\n"
_SINE = "def sine(x):\n    return jax.pure_callback(np.sin, x, x{})\nresult = jax.vmap(sine)(jnp.zeros(2))"
_OWN_RULE = (
    "f = jax.custom_vjp(lambda x: x)\nf.defvjp(lambda x: (x, None), lambda _, g: (g,))\n"
    "result = jax.make_jaxpr(f)(1.0).eqns[0].primitive.name == '{}'"
)

BEHAVIOURS = (
    Behaviour(
        "random-stream",
        "jax.random",
        "0.5.0",
        "the same key gives other random numbers",
        'to keep the old ones, call `jax.config.update("jax_threefry_partitionable", False)`; '
        "setting it to `True` ends this note too",
        _DRAW,
        f"jax.config.update('jax_threefry_partitionable', False)\n{_DRAW}",
        detector="random_stream",
    ),
    Behaviour(
        "mesh-axes-explicit",
        "jax.make_mesh",
        "0.9.0",
        "the axes of a mesh from `jax.make_mesh` are `Explicit` by default, not `Auto`",
        "pass `axis_types` with `jax.sharding.AxisType.Auto` for each axis",
        "mesh = jax.make_mesh((1,), ('x',))\n"
        "rows = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec('x'))\n"
        "result = jax.jit(lambda x: jax.lax.with_sharding_constraint(x, rows))(jnp.arange(2))",
        warns="0.8.1",
        errors=(r"can only refer to Auto axes of the mesh",),
        detector="mesh_axes",
        names=("jax.make_mesh",),
    ),
    Behaviour(
        "mesh-as-context",
        "jax.sharding.Mesh",
        "",
        "`with mesh:` is deprecated",
        "use `with jax.set_mesh(mesh):`",
        _MESH + "with mesh:\n    result = jax.jit(\n"
        "        lambda x: jax.lax.with_sharding_constraint(x, jax.sharding.PartitionSpec('x'))\n"
        "    )(jnp.arange(2))",
        warns="0.10.1",
        warning="`with mesh:`",
        detector="mesh_context",
        words=(b"esh",),
    ),
    Behaviour(
        "spec-equals-tuple",
        "jax.sharding.PartitionSpec",
        "0.10.0",
        "a `PartitionSpec` never equals a tuple",
        "compare `tuple(spec)`, or compare with a `PartitionSpec`",
        "spec = jax.sharding.PartitionSpec('x', None)\nresult = spec == ('x', None), ('x',) != spec",
        detector="spec_equality",
        words=(b".sharding", b".spec", b".P("),
    ),
    Behaviour(
        "none-as-prefix",
        "jax.tree_util.tree_map",
        "0.4.34",
        "`None` in the first tree matches only `None` in the others",
        "pass `is_leaf=lambda x: x is None`, and have the function return `None` for it",
        "result = jax.tree_util.tree_map(lambda a, b: a * b, {'w': 2, 'b': None}, {'w': 3, 'b': 4})",
        warns="0.4.29",
        errors=(r"Expected None, got ", r"(?s)pytree structure error: different types.*<class 'NoneType'>"),
        detector="none_prefix",
        names=TREE_MAPS,
    ),
    Behaviour(
        "jit-primitive-name",
        "jax.jit",
        "0.7.0",
        'the primitive of `jit` is named "jit", not "pjit"',
        "accept both names",
        "equation = jax.make_jaxpr(jax.jit(jnp.sin))(1.0).eqns[0]\n"
        "result = equation.primitive.name == 'pjit'",
        detector="primitive_names",
        words=(b".primitive",),
    ),
    Behaviour(
        "custom-vjp-primitive-name",
        "jax.custom_vjp",
        "0.6.1",
        'the primitive of `custom_vjp` is named "custom_vjp_call", not "custom_vjp_call_jaxpr"',
        "accept both names",
        _OWN_RULE.format("custom_vjp_call_jaxpr"),
        detector="primitive_names",
        words=(b".primitive",),
    ),
    Behaviour(
        "cost-analysis-dict",
        "jax.stages.Compiled.cost_analysis",
        "0.5.0",
        "`cost_analysis()` returns a dict, not a list of one dict",
        "drop the `[0]`",
        "compiled = jax.jit(lambda x: x * x).lower(jnp.ones(8)).compile()\n"
        "result = compiled.cost_analysis()[0]['flops'] > 0",
        errors=(r"(?s)cost_analysis\(\)\[0\].*KeyError: 0",),
        detector="cost_analysis",
        words=(b".cost_analysis(",),
    ),
    Behaviour(
        "lower-through-wrapper",
        "jax.stages.Wrapped.lower",
        "0.6.0",
        "a wrapper around a jitted function has no `lower`, `trace` or `eval_shape`",
        "apply `jax.jit` last",
        "def logged(f):\n    return functools.wraps(f)(lambda x: f(x))\n"
        "@logged\n@jax.jit\ndef square(x):\n    return x * x\nresult = square.lower(3.0).compile()(3.0)",
        errors=(r"'function' object has no attribute '(?:lower|trace|eval_shape)'",),
        detector="wrapped_jit",
        words=(b".lower(", b".trace(", b".eval_shape("),
    ),
    Behaviour(
        "static-argument-unknown",
        "jax.jit",
        "0.4.27",
        "`jit` rejects a static or donated argument that the function doesn't have",
        "correct it or leave it out",
        "@functools.partial(jax.jit, static_argnames='size')\ndef double(x):\n    return 2 * x\n"
        "result = double(1.0)",
        "@jax.jit\ndef double(x):\n    return 2 * x\nresult = double(1.0)",
        warns="0.4.13",
        errors=(r"Jitted function has (?:invalid argnames|static_argnums|donate_argnums)",),
        detector="static_arguments",
        names=("jax.jit",),
    ),
    Behaviour(
        "scipy-not-installed",
        "jax",
        "0.12.2",
        "SciPy is no longer installed with JAX",
        "add `scipy` to the project's requirements",
        # The environments of the proofs hold SciPy, so this asks what an installer would.
        "import importlib.metadata\nimport jax\nimport scipy\n"
        "needs = importlib.metadata.requires('jax')\n"
        "result = any(each.startswith('scipy') and 'extra' not in each for each in needs)",
        "import scipy\nresult = bool(scipy.__version__)",
        errors=(r"No module named 'scipy'",),
        detector="scipy_import",
    ),
    Behaviour(
        "array-protocol-in-jit",
        "jax.jit",
        "0.8.0",
        "an object with `__jax_array__` is rejected as an argument of a transformed function",
        "convert it with `jax.numpy.asarray`, or register its class as a pytree",
        _BOX + "result = jax.jit(lambda x: x + 1)(Box())",
        warns="0.6.1",
        errors=(r"Triggering __jax_array__\(\) during abstractification",),
        detector="array_protocol",
        words=(b"__jax_array__",),
    ),
    Behaviour(
        "tracer-as-static",
        "jax.jit",
        "0.4.36",
        "a traced value is rejected as a static argument",
        "make the argument static in the outer function too, or in neither",
        _SCALE + "result = jax.jit(lambda x, k: jax.jit(scale, static_argnums=1)(x, k))(2.0, 3)",
        _SCALE + "result = jax.jit(lambda x, k: jax.jit(scale)(x, k))(2.0, 3)",
        warns="0.4.30",
        errors=(r"Non-hashable static arguments are not supported.*Tracer",),
    ),
    Behaviour(
        "callback-under-vmap",
        "jax.pure_callback",
        "0.6.0",
        "a `pure_callback` under `vmap` needs a `vmap_method`",
        'pass `vmap_method="sequential"`',
        _SINE.format(""),
        _SINE.format(", vmap_method='sequential'"),
        warns="0.4.35",
        errors=(r"vmap is only supported for the pure_callback primitive when vmap_method",),
    ),
    Behaviour(
        "shape-struct-immutable",
        "jax.ShapeDtypeStruct",
        "0.6.1",
        "the attributes of a `ShapeDtypeStruct` can't be assigned to",
        "make a new one with `.update(...)`",
        "struct = jax.ShapeDtypeStruct((1,), 'float32')\nstruct.shape = (2,)\nresult = struct.shape",
        "result = jax.ShapeDtypeStruct((1,), 'float32').update(shape=(2,)).shape",
        errors=(r"Cannot reassign attributes .* of immutable ShapeDtypeStruct",),
    ),
    Behaviour(
        "host-callback-raises",
        "jax.experimental.host_callback",
        "0.4.35",
        "what is left of `jax.experimental.host_callback` only raises",
        "use `jax.experimental.io_callback` or `jax.debug.callback`",
        "from jax.experimental import host_callback\nx = jnp.zeros(2)\n"
        "result = host_callback.call(np.cos, x, result_shape=x)",
        errors=(r"host_callback has been deprecated since March 2024",),
        detector=ONLY_RAISES,
        names=under("jax.experimental.host_callback", "call id_tap"),
    ),
    Behaviour(
        "trace-not-generic",
        "jax.core.Trace",
        "0.9.2",
        "`jax.core.Trace` takes no subscript",
        "drop the subscript",
        "class Own(jax.core.Trace[jax.core.Tracer]):\n    pass\nresult = issubclass(Own, jax.core.Trace)",
        errors=(r"type 'Trace' is not subscriptable",),
        detector="subscripts",
        names=("jax.core.Trace", "jax._src.core.Trace"),
    ),
    Behaviour(
        "closed-jaxpr-is-jaxpr",
        "jax.extend.core.ClosedJaxpr",
        "0.11.0",
        "every `Jaxpr` is a `ClosedJaxpr` and its own `.jaxpr`, so unwrapping it again and again never ends",
        "also test `x.jaxpr is not x`",
        "from jax.extend import core\ndef size(jaxpr):\n    if isinstance(jaxpr, core.ClosedJaxpr):\n"
        "        return size(jaxpr.jaxpr)\n    return len(jaxpr.eqns)\n"
        "result = size(jax.make_jaxpr(jnp.sin)(1.0))",
        errors=(r"(?s)\.jaxpr\b.*RecursionError",),
        detector="closed_jaxprs",
        names=("jax.extend.core.ClosedJaxpr", "jax._src.core.ClosedJaxpr"),
    ),
    Behaviour(
        "cpu-device-name",
        "jax.Device",
        "0.10.0",
        'a CPU device prints as "cpu:0", not "TFRT_CPU_0"',
        "test its `.platform` and `.id`",
        "result = str(jax.devices('cpu')[0]) == 'TFRT_CPU_0'",
        "device = jax.devices('cpu')[0]\nresult = (device.platform, device.id) == ('cpu', 0)",
    ),
)
