"""Findings and reports to print."""

from jaxup import catalog
from jaxup.findings import Finding, Fix
from jaxup.project.target import Target
from jaxup.report.result import Report

SAFE = Fix("safe", "write `jax.tree.map`")
UNSAFE = Fix("unsafe", "assumes a flat tree")


def finding(**changes):
    return Finding(
        path="model.py",
        line=3,
        column=9,
        end_column=21,
        cell=None,
        source_line="    y = jax.tree_map(f, x)",
        rule="removed",
        severity="error",
        library="jax",
        symbol="jax.tree_map",
        message="`jax.tree_map` is gone",
        fails_on=("0.6.0", "0.6.1"),
        when="call",
    )._replace(**changes)


def target(specifier=">=0.5.3,<=0.6.1", name="jax", notices=()):
    library = catalog.library(name)
    return Target(library, library.matching(specifier), "--target", notices)


def report(*findings, **changes):
    return Report([target()], findings, [], 2)._replace(**changes)
