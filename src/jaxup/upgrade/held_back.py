"""Why a package of the destination is not at its newest release."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from jaxup import catalog
from jaxup.deps.companions import needs_another_python
from jaxup.deps.index import Index
from jaxup.deps.sources import for_users
from jaxup.engine.run import Options, Run
from jaxup.findings import Finding
from jaxup.project.declarations import PYTHON
from jaxup.runs import uv
from jaxup.upgrade.destination import Destination, Hold


class HeldBack(NamedTuple):
    package: str
    by: str
    """A distribution, `python`, or `project` for one of the project's own imports."""
    reason: str
    would_fix: Sequence[Finding] = ()
    """If `by` holds JAX back and has no newer release: what breaks in it, with the fixes."""


def held_back(destination: Destination, asked: Collection[str]) -> list[HeldBack]:
    """`asked` names the packages whose versions the user chose."""
    packages = destination.resolution.lock.packages
    holds = {each.package: each for each in destination.resolution.choice.holds}
    found = [_by_import(hold, destination) for hold in holds.values()]
    for name, newest in destination.newest.items():
        if packages.get(name, newest) != newest and name not in holds and name not in asked:
            found += list(_by_requirements(name, destination)) or [_by_resolver(name, destination)]
    found.sort(key=lambda each: each.package != "jax")
    holders = [each.by for each in found if each.package == "jax"]
    if len(holders) == 1 and holders[0] in packages:
        found[0] = found[0]._replace(would_fix=_would_fix(holders[0], destination))
    return found


def _by_import(hold: Hold, destination: Destination) -> HeldBack:
    use, error, raised_in = hold.failure[:3]
    later = f"after {hold.package} {hold.version}"
    if not raised_in:
        return HeldBack(
            hold.package, "project", f"{use.path}:{use.line} imports `{use.dotted}`, which is gone {later}"
        )
    version = destination.resolution.lock.packages.get(raised_in, "")
    where = "" if raised_in == hold.package else f" in {raised_in} {version}".rstrip()
    return HeldBack(hold.package, raised_in, f"{later}, importing `{use.dotted}` fails{where}: {error}")


def _by_requirements(name: str, destination: Destination) -> Iterator[HeldBack]:
    installed = destination.trial.installed
    for plugin, version in destination.plugins.items() if name == "jax" else ():
        if version == destination.resolution.lock.packages["jax"]:
            yield HeldBack(name, plugin, f"the project needs {plugin}, whose newest release is {version}")
    for package in installed.packages.values():
        for requirement in package.requirements_on(name, installed.python):
            if not requirement.specifier.contains(destination.newest[name], prereleases=True):
                reason = f"{package.name} {package.version} requires `{name}{requirement.specifier}`"
                yield HeldBack(name, package.name, reason)


def _by_resolver(name: str, destination: Destination) -> HeldBack:
    """No installed package caps it, so it is the newest release that asks for something else."""
    newest, lock = destination.newest[name], destination.resolution.lock
    is_known = name == "jax" and newest in catalog.library("jax").releases
    if is_known and (unmet := needs_another_python(newest, destination.trial.installed)):
        limit = destination.python_limit or f"the rest works only up to Python {lock.python}"
        return HeldBack(name, PYTHON, f"jax {newest} needs Python {unmet.required}, and {limit}")
    return HeldBack(name, *_conflict(name, destination))


def _conflict(name: str, destination: Destination) -> tuple[str, str]:
    """What the newest release requires that the destination doesn't have."""
    newest, lock = destination.newest[name], destination.resolution.lock
    with tempfile.TemporaryDirectory(prefix="jaxup-") as folder:
        try:
            package = Index(lock.python, folder).unpack(name, newest)
        except uv.UvError:
            limit = f", and {destination.python_limit}" if destination.python_limit else ""
            return PYTHON, f"{name} {newest} has no wheel for Python {lock.python}{limit}"
        for other in package.requires.keys() & lock.packages.keys():
            for requirement in package.requirements_on(other, lock.python):
                if not requirement.specifier.contains(lock.packages[other], prereleases=True):
                    return other, f"{name} {newest} requires `{other}{requirement.specifier}`"
    return name, f"what {name} {newest} requires does not resolve with the rest"


def _would_fix(name: str, destination: Destination) -> list[Finding]:
    package = destination.trial.installed.packages[name]
    if destination.newest.get(name, package.version) != package.version:
        return []
    jax = destination.resolution.lock.packages["jax"]
    newest = catalog.library("jax").releases[-1]
    paths = list(for_users(package).values())
    findings = Run(paths, Options([f"jax>={jax}"])).perform("check").findings if paths else ()
    return [
        each._replace(path=os.path.relpath(each.path, destination.trial.environment.site_packages))
        for each in findings
        if each.library == "jax" and each.severity == "error" and newest in each.fails_on
    ]
