"""Whole projects: the module under test, and a `main.py` that runs it and pries into it."""

from __future__ import annotations

import json
from functools import cache
from random import Random
from typing import NamedTuple

from jaxup import catalog
from jaxup.catalog.lookup import lookup_dotted
from tools.programs.usage import Usage, draw_usage
from tools.proofs.claims import Claim, all_claims
from tools.proofs.examples import Example
from tools.proofs.planning import has_error, has_safe_fix

_MAIN = """\
import doctest, json, sys
from importlib import import_module
from unittest import mock

from tools.programs.harness import Trap, show

"""
_NOTEBOOK = """\
with open("lib.ipynb") as file:
    cells = sorted(json.load(file)["cells"], key=lambda cell: cell["execution_count"])
variables = {"__name__": "notebook"}
for cell in cells:
    exec(cell["source"], variables)
show(variables["run"])
"""
_CONFIGURED = """\
with open("conf/model.yaml") as file:
    path, _, name = file.read().split()[1].rpartition(".")
print(hasattr(import_module(path), name))
"""


class Program(NamedTuple):
    files: dict[str, str]
    pries: bool
    """Whether `main.py` names or patches what the module imports."""


@cache
def claims_on(release: str) -> list[Claim]:
    """Those of JAX's entries whose examples work on a release, get a safe fix, and leave no state behind."""
    library = catalog.library("jax")
    return [
        claim
        for claim in all_claims()
        if claim.library is library
        and claim.works & library.matching(f"=={release}")
        and claim.fixable
        and lookup_dotted(claim.subject)
        and Example(claim).mentions
        and not any(word in claim.example for word in ("config.update", "cache", "host_callback", "except"))
        and not has_error(claim, library.matching(f"=={release}"))
        and has_safe_fix(claim, library.since(release))
    ]


def generate(seed: int, release: str) -> Program:
    random = Random(f"{seed} {release}")
    claim = random.choice(claims_on(release))
    usage = draw_usage(random, claim)
    files = {**usage.files, "pyproject.toml": f'[project]\nname = "p"\ndependencies = ["jax>={release}"]\n'}
    if random.random() < 0.15:
        return Program({**files, "lib.ipynb": _notebook(random, usage), "main.py": _MAIN + _NOTEBOOK}, False)
    name, path = random.choice([("lib", "lib.py"), ("pkg.lib", "pkg/lib.py"), ("pkg", "pkg/__init__.py")])
    if name != "lib":
        files |= {"pkg/__init__.py": "", f"pkg/{random.choice(['math', 'typing', 'other'])}.py": ""}
    files[path] = "\n".join(usage.cells) + "\n"
    main = f"{_MAIN}import {name} as lib\nshow(lib.run)\nprint(doctest.testmod(lib, report=False).failed)\n"
    prying = random.choice(_ways_to_pry(name, usage, claim)) if random.random() < 0.7 else ""
    if prying == _CONFIGURED:
        files["conf/model.yaml"] = f"_target_: {name}.{usage.imported.variable}\n"
    return Program({**files, "main.py": main + prying}, bool(prying))


def _notebook(random: Random, usage: Usage) -> str:
    cells = [
        {"cell_type": "code", "source": source, "execution_count": count}
        for count, source in enumerate(usage.cells, 1)
    ]
    if random.random() < 0.7:
        random.shuffle(cells)
    return json.dumps({"nbformat": 4, "cells": cells}, indent=1)


def _ways_to_pry(module: str, usage: Usage, claim: Claim) -> list[str]:
    variable = usage.imported.variable
    owner, _, short = claim.subject.rpartition(".")
    patches = [
        f"mock.patch('{module}.{variable}', Trap())",
        f"mock.patch(f'{{lib.__name__}}.{variable}', Trap())",
        f"mock.patch(lib.__name__ + '.{variable}', Trap())",
        f"mock.patch.object(\n    lib,\n    '{variable}',\n    Trap(),\n)",
        f"mock.patch.multiple(lib, {variable}=Trap())",
        f"mock.patch('{claim.subject}', Trap())",
        "mock.patch(TARGET, Trap())",
        f"mock.patch.object(import_module('{owner}'), '{short}', Trap())",
        f"mock.patch('{module}.{usage.imported.spelling}', Trap())",
    ]
    constant = f"TARGET = '{claim.subject}'\n"
    return [
        *(f"{constant * ('TARGET' in patch)}with {patch}:\n    show(lib.run)\n" for patch in patches),
        f"import {owner} as owner\nkept = getattr(owner, {short[::-1]!r}[::-1])\nowner.{short} = Trap()\n"
        f"try:\n    show(lib.run)\nfinally:\n    owner.{short} = kept\n",
        f"from {module} import {variable} as taken\nprint(taken is not None)\n",
        f"print(lib.{variable} is not None)\n",
        f"print(hasattr(lib, {variable[::-1]!r}[::-1]))\n",
        f"print({variable[::-1]!r}[::-1] in vars(sys.modules['{module}']))\n",
        f"from {module} import *\nprint({variable} is not None)\n",
        f"math = typing = functools = 'mine'\nfrom {module} import *\nprint(math == typing == functools)\n",
        "from pkg import math\nprint(math.__name__)\n",
        _CONFIGURED,
    ]
