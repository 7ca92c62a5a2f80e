"""Measure what recording adds to a run, and exit with 1 if it misses a goal.

Run `python benchmarks/recording.py [WORKLOAD...]` with jaxup and JAX installed. It compares CPU times, each
the least of a few rounds.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from jaxup.runs.recording import RecordingOptions, recording_environment

ROUNDS = int(os.environ.get("ROUNDS", "3"))
MODES = {"calls": {"tracers": False}, "tracers": {}}
GOALS = {"calls": 1.1, "tracers": 1.5}

NETWORK = """
import jax, jax.numpy as jnp, numpy as np

def init(key, sizes):
    keys = jax.random.split(key, len(sizes) - 1)
    return [
        {"w": jax.random.normal(k, (m, n)) / np.sqrt(m), "b": jnp.zeros(n)}
        for k, m, n in zip(keys, sizes, sizes[1:])
    ]

def predict(params, x):
    for layer in params[:-1]:
        x = jax.nn.gelu(jnp.dot(x, layer["w"]) + layer["b"])
    return jnp.dot(x, params[-1]["w"]) + params[-1]["b"]

def loss(params, x, y):
    return jnp.mean(jnp.square(predict(params, x) - y))

def step(params, x, y):
    value, grads = jax.value_and_grad(loss)(params, x, y)
    return jax.tree_util.tree_map(lambda p, g: p - 0.01 * g, params, grads), value

def train(step, steps):
    params = init(jax.random.PRNGKey(0), [64, 256, 256, 256, 10])
    generator = np.random.default_rng(0)
    for count in range(steps):
        x = generator.normal(size=(128, 64)).astype("float32")
        params, value = step(params, x, np.sin(x[:, :10]))
        if count % 100 == 0:
            print(f"step {count} loss {value:.4f}")
"""
WORKLOADS = {
    "training": NETWORK + "train(jax.jit(step), 1500)",
    "eager": NETWORK + "train(step, 150)",
    "simulation": """
import jax, jax.numpy as jnp

def laplacian(u):
    return sum(jnp.roll(u, shift, axis) for shift in (1, -1) for axis in (0, 1)) - 4 * u

def step(u, _):
    source = u + 0.1 * jnp.tanh(u) * (1 - jnp.square(u))
    solved, _ = jax.scipy.sparse.linalg.cg(lambda v: v - 0.5 * laplacian(v), source, maxiter=20)
    return solved, jnp.mean(solved)

advance = jax.jit(lambda u: jax.lax.scan(step, u, None, length=50))
u = jax.random.normal(jax.random.PRNGKey(0), (128, 128))
for _ in range(20):
    u, means = advance(u)
    print(float(means[-1]))
""",
}
WORST_CASES = {
    "tight-scan": """
import jax, jax.numpy as jnp

def step(x, _):
    return jnp.sin(x) + 0.5 * jnp.cos(x), None

print(jax.lax.scan(step, 0.1, None, length=200_000)[0])
""",
    "plain-python": """
total = 0
for n in range(5_000_000):
    total += abs(n % 7 - 3)
print(total)
""",
}
"""Loops that do next to nothing in each turn. They are shown, and have no goal."""


def cpu_seconds(root: Path, environ: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "main.py"], cwd=root, env=environ, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(source: str) -> dict[str, float]:
    times: dict[str, list[float]] = {mode: [] for mode in ("plain", *MODES)}
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch, "project")
            root.mkdir()
            (root / "main.py").write_text(source)
            times["plain"].append(cpu_seconds(root, dict(os.environ)))
            for mode, settings in MODES.items():
                options = RecordingOptions(root, Path(scratch, mode), **settings)
                times[mode].append(cpu_seconds(root, recording_environment(options, os.environ)))
    return {mode: min(seconds) for mode, seconds in times.items()}


def main() -> int:
    sources = WORKLOADS | WORST_CASES
    missed = False
    print(f"{'':14}{'plain':>9}{'calls':>9}{'tracers':>9}")
    for name in sys.argv[1:] or sources:
        seconds = measure(sources[name])
        ratios = {mode: seconds[mode] / seconds["plain"] for mode in MODES}
        misses = [mode for mode in MODES if name in WORKLOADS and ratios[mode] > GOALS[mode]]
        missed |= bool(misses)
        columns = "".join(f"{ratio:8.2f}x" for ratio in ratios.values())
        print(f"{name:14}{seconds['plain']:7.1f} s{columns}{'  missed' * bool(misses)}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
