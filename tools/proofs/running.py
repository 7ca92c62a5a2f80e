"""Running scripts on a release, and comparing what they gave."""

from __future__ import annotations

import json
import math
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

_RUNNER = Path(__file__).with_name("runner.py")
_SETTINGS = {"JAX_PLATFORMS": "cpu", "XLA_FLAGS": "--xla_force_host_platform_device_count=4"}


class Outcome(NamedTuple):
    value: Any = None
    """`result`, as `runner.described` gives it."""
    error: str = ""
    warnings: Sequence[tuple[str, bool]] = ()
    """Each text, and whether the warning points at the script itself."""


def variables() -> dict[str, str]:
    """The environment for a run: four CPU devices, and none of the user's options."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("JAX_", "FLAX_"))}
    return inherited | _SETTINGS


def run_scripts(python: Path, scripts: Sequence[str]) -> list[Outcome]:
    """In one process. If a script kills it, the rest get another."""
    outcomes: list[Outcome] = []
    while rest := scripts[len(outcomes) :]:
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "outcomes")
            output.touch()
            done = subprocess.run(
                [python, "-I", _RUNNER, output],
                input=json.dumps(rest),
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                cwd=folder,
                env=variables(),
            )
            outcomes += [Outcome(**json.loads(line)) for line in output.read_bytes().splitlines()]
        if len(outcomes) < len(scripts):
            last_words = done.stderr.strip().rpartition("\n")[2]
            outcomes.append(Outcome(error=f"the process ended with status {done.returncode}: {last_words}"))
    return outcomes


def is_same(one: Any, other: Any) -> bool:
    """Equal, but for the rounding in which releases differ."""
    if type(one) is not type(other):
        return False
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(is_same(one[key], other[key]) for key in one)
    if isinstance(one, list):
        return len(one) == len(other) and all(map(is_same, one, other))
    if isinstance(one, float):
        return math.isclose(one, other, rel_tol=1e-5, abs_tol=1e-6) or (math.isnan(one) and math.isnan(other))
    return bool(one == other)
