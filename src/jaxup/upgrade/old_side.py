"""The project as it is today: its environment, and what the command does there."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from jaxup import catalog
from jaxup.engine.run import Options, Run
from jaxup.runs import environments, uv
from jaxup.runs.compare import as_far_as_it_got
from jaxup.runs.environments import BuiltEnvironment
from jaxup.runs.locks import Lock
from jaxup.runs.project_copy import ProjectCopy
from jaxup.runs.sides import SideRun, announce
from jaxup.upgrade.observations import missing_modules
from jaxup.upgrade.origin import Origin, Origins

_MOST_ENVIRONMENTS = 6


class OldSide(NamedTuple):
    origin: Origin
    environment: BuiltEnvironment
    run: SideRun | None
    """None if there is no command."""


def works(run: SideRun) -> bool:
    """Whether there is anything in it to compare with."""
    result = as_far_as_it_got(run.result)
    is_loaded = not any(result.outcomes[test].collecting for test in result.tests("failed"))
    return not result.problem and is_loaded and bool(result.tests("passed") or not result.tests("failed"))


def fix_for_stand_in(tree: ProjectCopy, root: Path, lock: Lock) -> int:
    """Make the safe fixes without which the copy's code fails on these releases. Returns how many."""
    known = [each for each in catalog.libraries() if lock.packages.get(each.name) in each.releases]
    targets = [f"{each.name}=={lock.packages[each.name]}" for each in known]
    tree.restore()
    fixed = Run([str(tree.place_of(root))], Options(targets, ignore=["deprecated"])).perform("write").fixed
    tree.keep_edits()
    return len(fixed)


def find_old_side(origins: Origins, run: Callable[[Origin, BuiltEnvironment], SideRun] | None) -> OldSide:
    """The first environment in which the command works, or else the likeliest that could be built."""
    tried: list[OldSide] = []
    for old in _attempts(origins, run):
        if old.run is None or works(old.run):
            return old
        tried.append(old)
        # A command that can't even start is no better off on other releases.
        if len(tried) == _MOST_ENVIRONMENTS or (old.run.result.problem and not old.run.result.no_test_ran):
            break
    if not tried:
        raise origins.error()
    return max(tried, key=lambda old: len(old.run.result.tests("passed")) if old.run else 0)


def _attempts(
    origins: Origins, run: Callable[[Origin, BuiltEnvironment], SideRun] | None
) -> Iterator[OldSide]:
    for origin in origins:
        try:
            environment = environments.build(origin.lock)
        except uv.UvError as error:
            origins.failures.append(error)
            announce(f"Skipped an environment: {error}")
            continue
        done = run(origin, environment) if run else None
        if done and [module for module in missing_modules(done) if origins.needs.add_module(module)]:
            yield from _attempts(origins, run)
            return
        yield OldSide(origin, environment, done)
