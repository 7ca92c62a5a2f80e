"""The module under test: an entry's example, with its name imported, placed and called in a drawn way."""

from __future__ import annotations

import ast
from random import Random
from textwrap import indent
from typing import NamedTuple

from tools.proofs.claims import Claim
from tools.proofs.examples import Example, expression

_WANTED_BY_FIXES = ("jax", "jnp", "math", "functools", "typing", "tree")


class Import(NamedTuple):
    statement: str
    variable: str
    """What the statement binds."""
    spelling: str
    """The entry's name, as it is then written."""
    compat: str = ""
    """The text of the module `compat`, if the name comes through that."""


class Usage(NamedTuple):
    cells: list[str]
    """In the order in which they run. Together they define `run()`."""
    imported: Import
    files: dict[str, str]


def draw_usage(random: Random, claim: Claim) -> Usage:
    imported = random.choice(_imports(claim.subject))
    example = Example(claim)
    if example.calls:
        _reshape_call(random, example)
    for mention in example.mentions:
        example.replace(mention, "SUBJECT")
    header, body = _split(random, example)
    body = body.replace("SUBJECT", imported.spelling)
    files = {"compat.py": imported.compat} if imported.compat else {}
    rivals = [
        name
        for name in _WANTED_BY_FIXES
        if name not in (imported.variable, *header.replace(".", " ").split())
    ]
    rival = random.choice([*rivals, "other"])
    cells = [header, *_placed(random, imported, body, rival)]
    if random.random() < 0.15:
        files["settings.py"] = f"{rival} = 'setting'\n"
        cells.insert(random.randrange(len(cells)), "from settings import *")
    elif random.random() < 0.1:
        cells.insert(random.randrange(len(cells) + 1), f"{rival} = 'own'")
    elif random.random() < 0.3 and imported.variable != "jnp":
        cells.insert(
            random.randrange(len(cells) + 1), random.choice(["import jax", "import jax.numpy as jnp"])
        )
    return Usage([cell for cell in cells if cell], imported, files)


def _imports(dotted: str) -> list[Import]:
    module, _, short = dotted.rpartition(".")
    parent, _, last = module.rpartition(".")
    plain = f"from {module} import {short}"
    forms = [
        Import(f"import {module}", "jax", dotted),
        Import(f"import {module} as held", "held", f"held.{short}"),
        Import(plain, short, short),
        Import(plain, short, short),
        Import(f"{plain} as renamed", "renamed", "renamed"),
        Import(f"import {module}\nalias = {dotted}", "alias", "alias"),
        Import(f"from compat import {short}", short, short, f"{plain}\n"),
        Import("import compat", "compat", f"compat.{short}", f"{plain}\n"),
        Import("from compat import held", "held", f"held.{short}", f"import {module} as held\n"),
        Import("from compat import *", short, short, f"{plain}\n"),
    ]
    return forms + [Import(f"from {parent} import {last}", last, f"{last}.{short}")] * 2 * bool(parent)


def _reshape_call(random: Random, example: Example) -> None:
    """Hands some of the first call's arguments over later, or out of sight."""
    call = example.calls[0]
    shape = random.choice(
        ["plain"] * 4 + ["dict", "wrapper", "star", "partial", "kept partial", "passed partial"]
    )
    cut = random.randint(0, len(call.keywords))
    early, late = call.keywords[:cut], call.keywords[cut:]
    if shape == "dict":
        call.keywords = [*early, ast.keyword(None, ast.Call(expression("dict"), [], late))]
    elif shape == "star":
        call.args = [ast.Starred(ast.List(call.args))]
    elif shape == "wrapper":
        inner = ast.Call(expression("SUBJECT"), call.args, [*early, ast.keyword(None, expression("options"))])
        call.func, call.args, call.keywords = expression(f"lambda **options: {ast.unparse(inner)}"), [], late
    elif shape != "plain":
        partial = ast.unparse(ast.Call(expression("bind"), [expression("SUBJECT")], early))
        is_local = any(isinstance(node, ast.Name) for keyword in early for node in ast.walk(keyword))
        if shape == "kept partial" and not is_local:
            example.insert_above(call, f"bound = {partial}")
            partial = "bound"
        call.func = expression(f"[{partial}][0]" if shape == "passed partial" else partial)
        call.keywords = late
        example.tree.body.insert(0, ast.parse("from functools import partial as bind").body[0])


def _split(random: Random, example: Example) -> tuple[str, str]:
    """The imports that the rest still needs, and the rest. `jax` may go by another name there."""
    statements = [each for each in example.tree.body if not isinstance(each, ast.Import | ast.ImportFrom)]
    names = [node for each in statements for node in ast.walk(each) if isinstance(node, ast.Name)]
    own_jax = random.choice(["jax", "jx"])
    for name in names:
        name.id = own_jax if name.id == "jax" else name.id
    read = {name.id for name in names}
    header = [f"import jax as {own_jax}".removesuffix(" as jax")] * (own_jax in read)
    for statement in example.tree.body:
        if isinstance(statement, ast.Import):
            # A submodule is still loaded, but without binding `jax`.
            submodules = (each.name for each in statement.names if "." in each.name and not each.asname)
            header += (f"__import__({name!r})" for name in submodules)
        if isinstance(statement, ast.Import | ast.ImportFrom):
            statement.names = [
                each for each in statement.names if (each.asname or each.name) in read - {"jax"}
            ]
            header += [ast.unparse(statement)] * bool(statement.names)
    return "\n".join(header), "\n".join(map(ast.unparse, statements))


def _placed(random: Random, imported: Import, body: str, rival: str) -> list[str]:
    statement, variable = imported.statement, imported.variable

    def function(first: str = "", parameters: str = "") -> str:
        return f"def run({parameters}):\n" + indent(
            "\n".join(filter(None, (first, body, "return result"))), "    "
        )

    at_top = random.choice(
        [statement] * 4
        + [
            f"if len(__name__):\n{indent(statement, '    ')}",
            f"try:\n{indent(statement, '    ')}\nexcept ImportError:\n    raise",
            f"{variable} = None\n{statement}",
        ]
    )
    doctest = '"""\n>>> callable(' + imported.spelling + ') in (True, False)\nTrue\n"""'
    method = indent(function(parameters="self"), "    ")
    places = [
        [at_top, f"{body}\nrun = lambda: result"],
        [at_top, function()],
        [at_top, function(doctest)],
        [function(), at_top],
        [at_top, function(parameters=f"{rival}=None")],
        [at_top, function("if debug:\n    import jax.profiler", "debug=False")],
        [
            at_top,
            f"class Holder:\n    {rival} = 1\n{method}\nrun = Holder().run",
        ],
    ]
    if "*" not in statement:
        loader = f"def load():\n    global {variable}\n{indent(statement, '    ')}"
        places += [[function(statement)], [loader, function("load()")], [function(), f"{loader}\nload()"]]
    return random.choice(places)
