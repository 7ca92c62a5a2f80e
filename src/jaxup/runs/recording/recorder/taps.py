"""Record the values of traced code when it runs.

A tap is a JAX primitive with no result that hands its operands to Python. Unlike `jax.debug.callback` it
has no effect in JAX's sense, so jitted functions keep their fast dispatch and every transformation takes it.
It sees a whole batch at once under `vmap`, goes wherever the value that it watches is dead code, and
compiles to nothing in a program for several devices, for a TPU or for export.
"""

from __future__ import annotations

import atexit
import importlib
import sys
from contextlib import suppress
from functools import lru_cache
from weakref import WeakKeyDictionary

from . import digests
from .log import log, now
from .schedule import TURNS, new_gate
from .values import Traced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NAME = "jaxup_tap"
_MAX_TAPS_PER_SITE = 3
_MAX_OPERANDS = 12
# Whatever traces through these reads the jaxpr, or runs it by rules that know no tap.
_INSPECTING_FUNCTIONS = frozenset(
    "make_jaxpr_f jaxpr_maker computation_maker lower trace jit_trace jit_lower eval_shape jit_eval_shape "  # noqa: SIM905
    "saved_residuals linear_transpose checked_fun".split()
)
_INSPECTING_MODULES = (
    "jax._src.pallas", "jax._src.export", "jax._src.state", "jax._src.shard_map", "jax._src.pmap",
    "jax._src.custom_partitioning", "jax._src.custom_dce", "jax._src.maps", "jax.experimental.pallas",
    "jax.experimental.export", "jax.experimental.jax2tf", "jax.experimental.jet", "jax.experimental.sparse",
    "jax.experimental.shard_map", "jax.experimental.custom_partitioning", "jax.experimental.mosaic",
)  # fmt: skip
_INTERPRETER_PACKAGES = ("oryx", "quax", "kfac_jax", "folx", "genjax", "jax_verify", "neural_tangents")

counts: dict[str, int] = {}
"""How many taps each site has in this test."""


class Record:
    """One execution of a site. If it has traced leaves, it is written when the compiled code runs."""

    def __init__(
        self,
        site: str,
        turn: int,
        start: int,
        end: int,
        inputs: list[Any],
        results: list[Any],
        complete: bool,
    ) -> None:
        self.site, self.turn, self.start, self.end = site, turn, start, end
        self.inputs, self.results, self.complete = inputs, results, complete
        self.slots: list[tuple[list[Any], int]] = []
        """Where the digest of each of the tap's operands goes."""
        self.is_differentiated = False
        self._test = log.test
        self._gate, self._samples = new_gate(), 0

    def __repr__(self) -> str:
        return "recorded"

    def write(self, run: int = 0) -> None:
        inputs, results = ([(path, *leaf) for path, leaf in part] for part in (self.inputs, self.results))
        times = self.start, self.end, now() if run else self.end
        log.write_values("call", self.site, log.test, self.turn, run, *times, inputs, results, self.complete)

    def on_run(self, *arrays: Any) -> tuple[()]:
        if self._test is not log.test:
            self._test, self._gate, self._samples = log.test, new_gate(), 0
        if self._gate() and not log.is_full:
            with suppress(Exception):
                for (leaves, index), array in zip(self.slots, arrays):
                    path, (dtype, shape, *_) = leaves[index]
                    read = digests.jax_array_digest if hasattr(array, "sharding") else digests.array_digest
                    leaves[index] = path, (dtype, shape, *read(array)[2:])
                self._samples += 1
                self.write(TURNS[self._samples - 1])
        return ()


def record_traced(record: Record, *, follow: bool) -> None:
    """Tap the traced leaves of a record if that is safe. Otherwise write their shapes and dtypes."""
    traces = {_trace_of(leaf.tracer) for _, leaf in record.results if isinstance(leaf, Traced)}
    follow = (
        follow and bool(traces) and counts.get(record.site, 0) < _MAX_TAPS_PER_SITE and not _is_inspected()
    )
    operands: list[Any] = []
    result_count = 0
    for leaves in record.results, record.inputs:
        limit = len(operands) + _MAX_OPERANDS
        for index, (path, leaf) in enumerate(leaves):
            if not isinstance(leaf, Traced):
                continue
            digest = _abstract_digest(leaf.tracer)
            leaves[index] = path, digest
            # Any other tracer may be stale, or one that a custom derivative must not close over.
            is_safe = digest is not digests.OPAQUE and (leaf.is_bare or _trace_of(leaf.tracer) in traces)
            if follow and is_safe and len(operands) < limit:
                operands.append(leaf.tracer)
                record.slots.append((leaves, index))
            elif leaves is record.inputs:
                record.complete = False
        result_count = result_count if leaves is record.inputs else len(operands)
    primitive = result_count and _primitive()
    if primitive:
        counts[record.site] = counts.get(record.site, 0) + 1
        primitive.bind(*map(digests.key_data, operands), record=record, result_count=result_count)
    else:
        record.complete = False
        record.write()


def remove_from(value: Any) -> None:
    """Take the taps out of a jaxpr that the project is given. It has them if it reuses an earlier trace."""
    if type(value) is tuple:
        for item in value[:_MAX_OPERANDS]:
            remove_from(item)
    elif type(value).__name__ in ("Jaxpr", "ClosedJaxpr"):
        value.eqns[:] = [equation for equation in value.eqns if equation.primitive.name != _NAME]
        for equation in value.eqns:
            for parameter in equation.params.values():
                remove_from(parameter)


def _trace_of(tracer: Any) -> int:
    return id(getattr(tracer._trace, "main", tracer._trace))


def _abstract_digest(tracer: Any) -> Any:
    aval = tracer.aval
    if type(aval).__name__ not in ("ShapedArray", "ConcreteArray") or not all(
        type(n) is int for n in aval.shape
    ):
        return digests.OPAQUE
    dtype = digests.dtype_name(aval.dtype)
    if dtype.startswith("key<"):
        return "uint32", (*aval.shape, 2 if dtype == "key<fry>" else 4), (), (), 0
    is_whole_bytes = dtype == "bool" or dtype.endswith(("t8", "16", "32", "64", "128"))
    if not is_whole_bytes or not digests.is_numeric(dtype) or 0 in aval.shape:
        return digests.OPAQUE
    return dtype, aval.shape, (), (), 0


def _is_inspected() -> bool:
    if any(name in sys.modules for name in _INTERPRETER_PACKAGES):
        return True
    frame: Any = sys._getframe()
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if module.startswith("jax.") and (
            frame.f_code.co_name in _INSPECTING_FUNCTIONS or module.startswith(_INSPECTING_MODULES)
        ):
            return True
        frame = frame.f_back
    return False


@lru_cache(maxsize=None)
def _primitive() -> Any:
    try:
        return _define_primitive()
    except (ImportError, AttributeError, TypeError):
        _report_gap("on this release of JAX")
        return None


def _report_gap(where: str) -> None:
    log.note_gap(f"Values inside traced code were not recorded {where}, only those that came out of it.")


def _define_primitive() -> Any:
    core = importlib.import_module("jax._src.core")
    ad, batching, mlir, partial_eval = (
        importlib.import_module(f"jax._src.interpreters.{name}")
        for name in ("ad", "batching", "mlir", "partial_eval")
    )
    emit = importlib.import_module("jax.interpreters.mlir").emit_python_callback
    tap = core.Primitive(_NAME)
    tap.multiple_results = True
    tap.def_impl(lambda *arrays, record, result_count: list(record.on_run(*arrays)))
    tap.def_abstract_eval(lambda *avals, **parameters: [])

    def differentiate(primals: Any, tangents: Any, **parameters: Any) -> Any:
        parameters["record"].is_differentiated = True
        return tap.bind(*primals, **parameters), []

    def batch(arrays: Any, axes: Any, **parameters: Any) -> Any:
        move = sys.modules["jax"].numpy.moveaxis
        return tap.bind(*(move(x, axis, 0) if axis else x for x, axis in zip(arrays, axes)), **parameters), []

    def lower(context: Any, *operands: Any, record: Record, result_count: int) -> list[Any]:
        if not _can_call_back(context.module_context):
            _report_gap("in programs for several devices, for a TPU or for export")
            return []
        tokens = {"returns_token": False} if "returns_token" in (emit.__kwdefaults__ or ()) else {}
        *_, callback = emit(
            context, record.on_run, None, list(operands), context.avals_in, [], has_side_effect=True, **tokens
        )
        if callback is not None and hasattr(context.module_context, "add_keepalive"):
            context.module_context.add_keepalive(callback)
        return []

    ad.primitive_jvps[tap] = differentiate
    ad.primitive_transposes[tap] = lambda cotangents, *operands, **parameters: [None] * len(operands)
    batching.primitive_batchers[tap] = batch
    mlir.register_lowering(tap, lower)
    _keep_while_live(tap, core, partial_eval)
    _keep_in_scans(tap, core, partial_eval)
    atexit.register(_wait_for_devices)
    return tap


def _can_call_back(module: Any) -> bool:
    axes = module.axis_context
    if type(axes).__name__ == "ShardingContext":
        devices = getattr(axes, "num_devices", None) or len(axes.device_assignment)
    else:
        devices = (
            getattr(getattr(axes, "axis_env", None), "nreps", 0) if "Replica" in type(axes).__name__ else 0
        )
    platforms = getattr(module, "platforms", None) or [module.platform]
    is_export = getattr(getattr(module, "lowering_parameters", None), "for_export", False)
    return devices == 1 and not is_export and list(platforms) in (["cpu"], ["cuda"], ["rocm"])


def _keep_while_live(tap: Any, core: Any, partial_eval: Any) -> None:
    """Have dead code elimination keep a tap just as long as the result that it watches is used."""

    verdicts: WeakKeyDictionary[Any, bool] = WeakKeyDictionary()

    def shows_dead_code(jaxpr: Any) -> bool:
        """Whether the program could tell if dead code were kept: by a callback, or a rule of its own."""
        if jaxpr not in verdicts:
            primitives = {equation.primitive for equation in jaxpr.eqns} - {tap}
            rules = [partial_eval.dce_rules[one] for one in primitives if one in partial_eval.dce_rules]
            verdicts[jaxpr] = (
                any(one.name == "pure_callback" for one in primitives)
                or any(not getattr(rule, "func", rule).__module__.startswith("jax.") for rule in rules)
                or any(map(shows_dead_code, core.subjaxprs(jaxpr)))
            )
        return verdicts[jaxpr]

    def eliminate(*arguments: Any) -> Any:
        equation = arguments[-1]
        # A rule is not told what is live, so it looks at the variables of the pass that calls it.
        caller = sys._getframe(1).f_locals
        results = [v for v in equation.invars[: equation.params["result_count"]] if type(v) is core.Var]
        used = list(map(caller.get("read", bool), results))
        if "jaxpr" in caller and shows_dead_code(caller["jaxpr"]):
            keep = all(used)
        else:
            # A gradient depends on results that it does not itself use.
            keep = any(used) or equation.params["record"].is_differentiated
        return [keep] * len(equation.invars), equation if keep else None

    def stage(trace: Any, *arguments: Any, **parameters: Any) -> Any:
        """While it linearises, JAX drops an equation as soon as no tracer refers to it."""
        was_dropping, trace.frame.auto_dce = trace.frame.auto_dce, False
        try:
            # Some releases pass the source's position first.
            tracers = [argument for argument in arguments if isinstance(argument, core.Tracer)]
            return trace.default_process_primitive(tap, tracers, parameters)
        finally:
            trace.frame.auto_dce = was_dropping

    partial_eval.dce_rules[tap] = eliminate
    if "auto_dce" in partial_eval.JaxprStackFrame.__init__.__code__.co_varnames:
        partial_eval.custom_staging_rules[tap] = stage
    # Older releases drop an equation with no results before they ask for its rule.
    if hasattr(partial_eval, "has_effects"):
        has_effects = partial_eval.has_effects
        partial_eval.has_effects = lambda eqn, *rest: eqn.primitive is tap or has_effects(eqn, *rest)
    else:
        uses_outfeed = core.primitive_uses_outfeed
        core.primitive_uses_outfeed = lambda primitive, parameters: (
            sys._getframe(1).f_code.co_name == "has_effects"
            if primitive is tap
            else uses_outfeed(primitive, parameters)
        )


def _keep_in_scans(tap: Any, core: Any, partial_eval: Any) -> None:
    """Under `grad`, `scan` rebuilds its body from its results, so a tap poses as one more of them."""
    marker = core.Primitive(f"{_NAME}_marker")
    marker.multiple_results = True
    marker.def_abstract_eval(lambda *avals, **parameters: [avals[0]])
    markers: dict[int, list[Any]] = {}
    build = partial_eval.tracers_to_jaxpr

    def split(trace: Any, *tracers: Any, **parameters: Any) -> list[Any]:
        own = id(getattr(trace, "main", trace))
        is_unknown = any(
            isinstance(x, core.Tracer) and _trace_of(x) == own and not x.is_known() for x in tracers
        )
        if not is_unknown:
            trace.default_process_primitive(tap, tracers, parameters)
        elif _is_splitting_a_scan():
            markers.setdefault(own, []).extend(trace.default_process_primitive(marker, tracers, parameters))
        return []

    def build_with_taps(inputs: Any, outputs: Any, *rest: Any, **options: Any) -> Any:
        posing = markers.pop(_trace_of(inputs[0]), []) if markers and inputs else []
        if not posing:
            return build(inputs, outputs, *rest, **options)
        jaxpr, *others = build(inputs, [*outputs, *posing], *rest, **options)
        equations = [e.replace(primitive=tap, outvars=[]) if e.primitive is marker else e for e in jaxpr.eqns]
        return jaxpr.replace(eqns=equations, outvars=jaxpr.outvars[: len(outputs)]), *others

    partial_eval.custom_partial_eval_rules[tap] = split
    partial_eval.tracers_to_jaxpr = build_with_taps


def _is_splitting_a_scan() -> bool:
    frame: Any = sys._getframe(2)
    while frame and str(frame.f_globals.get("__name__")).startswith(("jax.", __name__)):
        if "scan" in frame.f_code.co_name and "transpose" not in frame.f_code.co_name:
            return True
        frame = frame.f_back
    return False


def _wait_for_devices() -> None:
    """A tap must not call into a Python that is shutting down."""
    for array in sys.modules["jax"].live_arrays():
        with suppress(Exception):
            array.block_until_ready()
