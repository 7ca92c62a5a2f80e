"""Measure `jaxup deps` on real environments, and exit with 1 if it misses a target.

    python benchmarks/deps.py agreement FOLDER [NAME ...]   # `imports_on` against real imports
    python benchmarks/deps.py speed FOLDER [--torch WHEEL]  # an environment of over 150 packages

Environments and the results of real imports are kept in FOLDER, so only the first run is slow.
"""

import argparse
import json
import os
import platform
import resource
import subprocess
import sys
import time
from pathlib import Path

from packaging.requirements import Requirement

from jaxup import catalog
from jaxup.runs import uv

LEAST_AGREEMENT = 0.97
MOST_SECONDS = 3.0
LACKS_TENSORFLOW = "No module named 'tensorflow'"

# The day on which each was resolved, the JAX releases to put under it, and what was asked for.
ENVIRONMENTS = {
    "2023": (
        "2023-12-15",
        "0.4.23 0.4.25 0.4.30 0.4.38 0.6.2 0.12.2",
        "blackjax chex diffrax distrax dm-haiku e3nn-jax equinox flax jaxlie jaxopt jaxtyping jmp jraph "
        "lineax numpyro optax optimistix ott-jax rlax dm-pix",
    ),
    "2024": (
        "2024-10-01",
        "0.4.33 0.4.38 0.5.3 0.6.2 0.8.2 0.12.2",
        "blackjax chex diffrax distrax dm-haiku e3nn-jax equinox flashbax flax interpax jaxopt jraph "
        "kfac-jax lineax netket numpyro optax optimistix ott-jax penzai quax",
    ),
    "2025": (
        "2025-09-01",
        "0.5.3 0.7.1 0.8.2 0.9.2 0.10.2 0.12.2",
        "blackjax chex clu diffrax distrax dm-haiku equinox evosax flashbax flax flowjax jaxopt "
        "kfac-jax lineax netket numpyro optax optimistix ott-jax quax treescope",
    ),
    "2026": (
        "2026-03-01",
        "0.7.2 0.9.0 0.10.0 0.11.0 0.11.2 0.12.2",
        "brax diffusers distreqx drjax equinox flax jaxlie keras kfac-jax numpyro optax penzai qwix "
        "sympy2jax transformers unxt",
    ),
    "held-out": (
        "2025-03-01",
        "0.4.35 0.5.1 0.6.0 0.7.2 0.9.0 0.11.0",
        "aqtp augmax coax dynamax folx gpjax haliax jax-dataclasses jax-tqdm jaxley jaxns "
        "mctx objax oryx paramax pgx probdiffeq quadax s2fft tree-math jax-md",
    ),
}
LARGE = (
    "flax optax equinox diffrax dm-haiku chex numpyro blackjax ott-jax keras transformers datasets "
    "tensorboard scikit-learn pandas matplotlib seaborn jupyterlab wandb pytest einops"
)

# Each import gets its own process, forked once JAX is loaded.
IMPORTER = """
import json, os, sys, warnings
warnings.simplefilter("ignore")
import jax
for name in sys.argv[2:]:
    if not os.fork():
        error = ""
        try:
            __import__(name)
        except BaseException as raised:
            import traceback
            frame = [one for one in traceback.extract_tb(raised.__traceback__) if "/jax/" not in one[0]][-1]
            error = f"{raised!r:.200} at {frame.filename.rpartition('site-packages/')[2]}:{frame.lineno}"
        with open(sys.argv[1], "a") as results:
            print(json.dumps([name, error]), file=results)
        os._exit(0)
    os.wait()
"""


def build(path: Path, minor: int, *install: str) -> Path:
    python = path / "bin" / "python"
    if not (path / "built").exists():
        uv.run("venv", "--no-project", "--clear", "--python", uv.installed_pythons()[minor], path)
        uv.run("pip", "install", "--python", python, *install)
        (path / "built").touch()
    return python


def deps(python: Path, *options: str) -> dict:
    command = [sys.executable, "-m", "jaxup", "deps", "--python", python, "--output-format=json", *options]
    done = subprocess.run(command, stdout=subprocess.PIPE, cwd=python.parent, check=False)
    return json.loads(done.stdout)


def jax_layer(folder: Path, python: Path, release: str) -> Path:
    """A folder with this JAX, to put before the environment. NumPy and SciPy stay if the release allows."""
    listed = json.loads(uv.run("pip", "list", "--format=json", "--python", python))
    installed = {one["name"]: one["version"] for one in listed}
    jax = catalog.library("jax")
    wanted = uv.run("pip", "compile", "-", "--no-header", "--no-annotate", "--python", python,
                    stdin=f"jax[cpu]=={release}")  # fmt: skip
    pins = [pin for pin in wanted.split() if pin.startswith("jax")]
    layer = folder / "layers" / f"{python.parents[1].name}-{release}"
    uv.run("pip", "install", "--python", python, "--target", layer, "--no-deps", *pins)
    needs = [
        Requirement(line.partition(":")[2])
        for metadata in layer.glob("jax*.dist-info/METADATA")
        for line in metadata.read_text().splitlines()
        if line.startswith("Requires-Dist:") and "extra" not in line
    ]
    unmet = {
        name
        for need in needs
        if (name := need.name.replace("_", "-")) in ("numpy", "scipy", "ml-dtypes")
        and (name not in installed or installed[name] not in need.specifier)
    }
    if unmet:
        measured = jax.requires(release).measured_with
        unmet |= {"scipy", "ml-dtypes"} if "numpy" in unmet else set()
        pins = [f"{name}=={measured[name]}" if name in measured else name for name in unmet]
        uv.run("pip", "install", "--python", python, "--target", layer, "--no-deps", *pins)
    return layer


def real_imports(folder: Path, python: Path, release: str, modules: list[str]) -> dict[str, str]:
    """The error of each import, or an empty string."""
    results = folder / f"{python.parents[1].name}-{release}.jsonl"

    def known() -> dict[str, str]:
        return dict(map(json.loads, results.read_text().splitlines())) if results.exists() else {}

    if missing := [module for module in modules if module not in known()]:
        variables = {**os.environ, "PYTHONPATH": str(jax_layer(folder, python, release))}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        command = [python, "-c", IMPORTER, results, *missing]
        subprocess.run(command, env=variables, cwd=python.parent, check=True, capture_output=True)
    return {module: known().get(module, "the process died") for module in modules}


def dated(folder: Path, name: str) -> Path:
    day, _, packages = ENVIRONMENTS[name]
    # These two got their wheels for Python 3.12 late.
    late = [f"--exclude-newer-package={one}=2999-01-01" for one in ("jaxlib", "dm-tree")]
    until = f"--exclude-newer={day}", *late
    return build(
        folder / name, 12, *until, "--only-binary=:all:", "jax[cpu]", "setuptools", *packages.split()
    )


def agreement(folder: Path, name: str) -> bool:
    python, releases = dated(folder, name), ENVIRONMENTS[name][1].split()
    packages = deps(python, f"--target=jax>={releases[0]}")["packages"]
    modules = [module for package in packages for module in package["imports"]]
    pairs = agreed = failing = alarms = 0
    results = {release: real_imports(folder, python, release, modules) for release in releases}
    for package in packages[:]:
        if all(LACKS_TENSORFLOW in results[release][package["imports"][0]] for release in releases[:2]):
            print(f"  {package['name']} is left out: it needs TensorFlow, and doesn't declare it")
            packages.remove(package)
    for release, errors in results.items():
        for package in packages:
            error = next(filter(None, map(errors.get, package["imports"])), "")
            pairs += 1
            failing += bool(error)
            if (release in package["imports_on"]) == (not error):
                agreed += 1
            else:
                alarms += not error
                print(f"  {package['name']} on {release}: {error or 'imports, against the prediction'}")
    print(
        f"{name}: {agreed} of {pairs} pairs agree ({agreed / pairs:.1%}); {len(packages)} packages, "
        f"{failing} real failures, {alarms} false alarms"
    )
    return agreed / pairs >= LEAST_AGREEMENT


def speed(folder: Path, torch: str) -> bool:
    python = build(folder / "large", 11, torch, *LARGE.split())
    timings = []
    for _ in range(5):
        started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        report = deps(python)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        timings.append((time.perf_counter() - started, sum(after[:2]) - sum(before[:2])))
    wall, cpu = min(timings)
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(
        f"{report['installed']} packages, {len(report['packages'])} of them use JAX: "
        f"{wall:.2f} s ({cpu:.2f} s of CPU), the best of {len(timings)} runs"
    )
    return wall < MOST_SECONDS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=("agreement", "speed"))
    parser.add_argument("folder", type=lambda text: Path(text).absolute())
    parser.add_argument("names", nargs="*", default=list(ENVIRONMENTS))
    parser.add_argument("--torch", default="torch", help="a wheel of PyTorch for Python 3.11")
    arguments = parser.parse_args()
    if arguments.what == "speed":
        return int(not speed(arguments.folder, arguments.torch))
    results = [agreement(arguments.folder, name) for name in arguments.names]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
