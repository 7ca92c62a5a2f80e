"""What the user asks of `verify`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from jaxup.runs.dependencies import ExtraDependencies


class VerifyOptions(NamedTuple):
    """Each field is the flag of its name."""

    command: Sequence[str]
    jax: Sequence[str]
    target: Sequence[str]
    base: str | None
    downstream: Sequence[str]
    downstream_command: Sequence[str]
    bisect: bool
    additions: ExtraDependencies
    timeout: float | None
    compare_results: bool
    rtol: float | None
    python: str | None
    from_python: str | None
    to_python: str | None
