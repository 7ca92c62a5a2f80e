"""The commands that `deps` offers to run next."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence

from jaxup import catalog
from jaxup.catalog.profiles.jax import JAXLIB_AND_PLUGINS
from jaxup.deps.audit import Audit
from jaxup.deps.companions import needs_another_python, upgrades_with
from jaxup.deps.faults import MISSING_PACKAGE
from jaxup.deps.result import AuditResult
from jaxup.project.text import read_text, shown
from jaxup.report.document import Step


def next_steps(result: AuditResult) -> list[Step]:
    audit, suggestion, steps = result.audit, result.suggestion, []
    causes = [cause for each in audit.judged for cause in each.causes]
    if result.mismatches:
        wanted = [each.name + each.required for each in result.mismatches]
        steps.append(Step(_install_command(audit, wanted), "fit them to the installed JAX"))
    if suggestion and (pins := [f"{name}=={to}" for name, to in suggestion.versions.items() if to]):
        left = [name for name, to in suggestion.versions.items() if not to]
        if python := needs_another_python(suggestion.jax, audit.installed):
            left.append(f"Python {python.installed}")
        purpose = f"move to jax {suggestion.jax}" + (f"; {', '.join(left)} must change too" if left else "")
        steps.append(Step(_install_command(audit, [_jax_pin(suggestion.jax, audit), *pins]), purpose))
    elif suggestion is None and any(cause.finding.rule != MISSING_PACKAGE for cause in causes):
        again = shlex.join(["jaxup", "deps", "--suggest", *result.arguments])
        steps.append(Step(again, "find releases of these packages that work"))
    if causes and (pin := _newest_installable(audit)):
        caps = [
            each.name + each.required for each in upgrades_with(pin, audit.installed) if "<" in each.required
        ]
        command = _install_command(audit, [_jax_pin(pin, audit), *caps])
        steps.append(Step(command, "keep the packages as they are, and pin JAX"))
    return steps


def _install_command(audit: Audit, requirements: Sequence[str]) -> str:
    """An environment that uv made has no pip."""
    prefix = audit.installed.prefix
    folder = os.path.join(prefix, "Scripts" if os.name == "nt" else "bin")
    python = os.path.join(shown(folder), "python")
    is_from_uv = "\nuv = " in read_text(os.path.join(prefix, "pyvenv.cfg"))
    installer = ["uv", "pip", "install", "-p", python] if is_from_uv else [python, "-m", "pip", "install"]
    return shlex.join([*installer, *requirements])


def _jax_pin(release: str, audit: Audit) -> str:
    """With the extra that keeps a CUDA plugin in step, or that brings an old release its jaxlib."""
    requires = catalog.library("jax").requires(release)
    extras = [name.split("-")[1] for name in JAXLIB_AND_PLUGINS[1:] if name in audit.installed.packages]
    extras += [] if any(line.startswith("jaxlib") for line in requires.requirements) else ["cpu"]
    return f"jax[{extras[0]}]=={release}" if extras else f"jax=={release}"


def _newest_installable(audit: Audit) -> str | None:
    releases = reversed(audit.choice.jax.library.names(audit.working))
    return next((each for each in releases if not needs_another_python(each, audit.installed)), None)
