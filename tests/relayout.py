"""Changes to a program's text that leave its meaning alone."""

import ast
import itertools
import re

from jaxup.source.syntax import parse

# Each would have misled a reader that goes by the text.
COMMENTS = (
    "# v = [None] if hasattr(jax, 'x') else",
    "# import jax as jnp; jax.__version__ < (0, 4)",
    "# isinstance(x, jax.Array), def split(self): pytree=False",
    '# """ ) ] out_sharding= threefry_partitionable freeze register_',
)


def _tokens(node):
    if node.type in ("string", "comment") or not node.child_count:
        yield node
    else:
        for child in node.children:
            yield from _tokens(child)


def _with_gaps(source, choose):
    """`choose` gets the space between two tokens on one line, and whether brackets are open there."""
    code, depth = source.encode(), 0
    tokens = [token for token in _tokens(parse(code)) if token.type != "line_continuation"]
    pieces = [code[: tokens[0].end_byte]]
    for before, after in itertools.pairwise(tokens):
        depth += (before.type in ("(", "[", "{")) - (before.type in (")", "]", "}"))
        gap = code[before.end_byte : after.start_byte].decode()
        is_free = "\n" not in gap and after.type != "comment"
        pieces += (choose(gap, before, after, depth > 0) if is_free else gap).encode(), after.text
    return b"".join(pieces).decode() + "\n"


def respace(source, generator):
    def choose(gap, before, after, in_brackets):
        may_touch = {before.type, after.type} & {"=", ",", "(", ")", "[", "]"} and before.type != after.type
        return generator.choice(["", " ", "  "] if may_touch or not gap else [" ", "  "])

    return _with_gaps(source, choose)


def rewrap(source, generator):
    def choose(gap, before, after, in_brackets):
        breaks = (
            ["\n" + " " * 40, f"  {generator.choice(COMMENTS)}\n" + " " * 40]
            if in_brackets
            else [" \\\n" + " " * 40]
        )
        return generator.choice(breaks) if generator.random() < 0.3 else gap

    return _with_gaps(source, choose)


def comment(source, generator):
    lines = source.split("\n")
    starts = {
        min(each.lineno for each in [node, *getattr(node, "decorator_list", ())]) - 1
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.stmt) and not lines[node.lineno - 1][: node.col_offset].strip()
    }
    for index in starts:
        lines[index] = f"{re.match(' *', lines[index])[0]}{generator.choice(COMMENTS)}\n{lines[index]}"
    return "\n".join(lines)


def rename(source, generator):
    """Only variables that nothing else is named after: no parameter, attribute, import or string."""
    nodes = list(ast.walk(ast.parse(source)))
    assigned = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    for node in nodes:
        values = [ast.unparse(node)] if isinstance(node, ast.JoinedStr) else vars(node).values()
        texts = [] if isinstance(node, ast.Name) else [value for value in values if isinstance(value, str)]
        assigned -= {word for text in texts for word in re.findall(r"\w+", text)}
    names = {
        name.encode(): f"v{generator.randrange(10**6)}".encode()
        for name in sorted(assigned - {"pytestmark", "_"})
    }
    code = source.encode()
    for token in reversed(list(_tokens(parse(code)))):
        if token.type == "identifier" and token.text in names:
            code = code[: token.start_byte] + names[token.text] + code[token.end_byte :]
    return code.decode()


CHANGES = respace, rewrap, comment, rename
