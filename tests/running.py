"""Running `check` and `fix` on a snippet. Every run also holds them to their general promises."""

import ast
import os
from textwrap import dedent

from jaxup import rules
from jaxup.catalog import reach
from jaxup.engine.checker import Checker
from jaxup.engine.files import FileJob
from jaxup.project import model
from jaxup.project.target import targets_for
from jaxup.project.workspace import Workspace
from jaxup.semantic.program import Program

NOWHERE = os.path.join(os.path.abspath(os.sep), "no-such-project")
NEWEST = ("jax==0.12.2", "flax==0.12.12", "optax==0.2.9")
"""Fixed, so that a new release in the catalog doesn't change what the tests expect."""
RULES = tuple(name for name in rules.NAMES if name != "incompatible")
"""NNX can't be imported with `NEWEST`, which most tests of NNX code are not about."""


def job(*target, path="snippet.py", select=RULES, prefilter=True):
    named = {spec.partition("=")[0].rstrip("<>!~") for spec in target}
    specs = [*target, *(spec for spec in NEWEST if spec.partition("=")[0] not in named)]
    targets = targets_for(model.Project(NOWHERE), specs)
    checker = Checker(
        reach.of_all((each.library, each.releases) for each in targets), select, prefilter=prefilter
    )
    return FileJob(os.path.join(NOWHERE, path), checker, Program(Workspace()))


def project_at(folder):
    return Workspace().projects.nearest_or_default(folder)


def as_bytes(source):
    return source if isinstance(source, bytes) else dedent(source).lstrip("\n").encode()


def check(source, *target, **options):
    """The findings, which must be the same with and without the prefilter."""
    screened, unscreened = (
        [
            finding
            for finding, _ in job(*target, prefilter=screen, **options)
            .check(as_bytes(source), validate=True)
            .findings
        ]
        for screen in (True, False)
    )
    assert screened == unscreened
    return screened


def verdicts(source, *target, **options):
    return [(finding.line, finding.rule, finding.symbol) for finding in check(source, *target, **options)]


def fix(source, *target, unsafe=False, **options):
    """The fixed text, or bytes for bytes. It must parse, and a second run must change nothing."""
    fixing = job(*target, **options)
    fixed = fixing.fix(as_bytes(source), validate=True, unsafe=unsafe).data
    assert fixing.fix(fixed, validate=True, unsafe=unsafe).data == fixed
    if fixing.path.endswith(".py") and fixed != as_bytes(source):
        ast.parse(fixed)
    return fixed if isinstance(source, bytes) else fixed.decode()


def assert_fixed(before, after, *target, **options):
    assert fix(before, *target, **options) == (
        after if isinstance(after, bytes) else as_bytes(after).decode()
    )


def assert_left_alone(source, *target, **options):
    assert_fixed(source, source, *target, **options)
