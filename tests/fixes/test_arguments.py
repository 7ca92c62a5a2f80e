"""The argument editor: exact layouts, and what must hold for any call."""

import ast
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from running import job

from jaxup.catalog.parameters import parameters
from jaxup.fixes.argument_editor import ArgumentEditor
from jaxup.fixes.plan import Declined
from jaxup.semantic.calls import bind, call_through
from jaxup.source.kinds import documents

JOB = job()


def read(source):
    """The call of the last `f` in the source."""
    (document,) = documents(JOB.path, source.encode())
    module = JOB.program.model(JOB.path, document)
    *_, callee = re.finditer(rb"\bf[(,]", module.code)
    return document, module, call_through(module, module.tree.node_at(callee.start()))


def edited(source, change):
    document, module, call = read(source)
    editor = ArgumentEditor(module, call)
    change(editor, call)
    remedy = editor.plan("edit")
    return remedy, None if isinstance(remedy, Declined) else document.apply(remedy.edits).decode()


def remove(*names):
    return lambda editor, call: [editor.remove(call.keyword(name)) for name in names]


def rename(editor, call):
    editor.rename(call.keyword("k"), "new")


def add(editor, call):
    editor.add("z", "'1'")


def lead(editor, call):
    editor.prepend("m")


def name_last(editor, call):
    editor.rename(call.arguments[-1], "n")


def name_first(editor, call):
    editor.rename(call.arguments[0], "n")


def unname(*names):
    return lambda editor, call: editor.make_positional(*(call.keyword(name) or name for name in names))


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("f(a, k=1)", remove("k"), "f(a)"),
        ("f(k=1,)", remove("k"), "f()"),
        ("f(k=1, j=2, i=3)", remove("k", "i"), "f(j=2)"),
        ("f(a, k=1,\n  j=2)", remove("k"), "f(a,\n  j=2)"),
        ("f(\n  a,\n  k=1,\n)", remove("k"), "f(\n  a,\n)"),
        ("f(\r\n  a,  # x\r\n  k=1,\r\n)", remove("k"), "f(\r\n  a,  # x\r\n)"),
        ("f(\n  a,\n  k=1,  # why\n  j=2,\n)", remove("k"), "f(\n  a,\n  # why\n  j=2,\n)"),
        ("f(a, k = 1)", rename, "f(a, new = 1)"),
        ("f(**{'k': 1})", rename, "f(**{'new': 1})"),
        ("d = dict(k=1, j=2)\nf(**d)", rename, "d = dict(new=1, j=2)\nf(**d)"),
        ("d = {'k': 1, 'j': 2}\nf(**d)", remove("k"), "d = {'j': 2}\nf(**d)"),
        ("f()", add, "f(z='1')"),
        ("f(a,)", add, "f(a, z='1',)"),
        ("f(\n  a,  # x\n)", add, "f(\n  a,  # x\n  z='1',\n)"),
        ("f(\n  a  # x\n)", add, "f(\n  a,  # x\n  z='1'\n)"),
        ("f(a,\n  b)", add, "f(a,\n  b,\n  z='1')"),
        ("f(x for x in y)", add, "f((x for x in y), z='1')"),
        ("f(k=1)", lead, "f(m, k=1)"),
        ("f(a)", lead, "f(m, a)"),
        ("f()", lead, "f(m)"),
        ("f(a, b := 1)", name_last, "f(a, n=(b := 1))"),
        ("f(a, k=1, j=2)", unname("k", "j"), "f(a, 1, 2)"),
        ("f(a, i=0, j=b, k=c)", unname("k", "j"), "f(a, c, b, i=0)"),
        ("f(a, j=2)", unname("None", "j"), "f(a, None, 2)"),
        ("f(a, k=1)", unname("k", "None"), "f(a, 1, None)"),
    ],
)
def test_layouts(before, change, after):
    remedy, result = edited(before, change)
    assert (result, remedy.assumes) == (after, "")


@pytest.mark.parametrize(
    ("source", "change", "reason"),
    [
        ("f(k=1, new=2)", rename, "given already"),
        ("f(**options)", add, "may hold `z`"),
        ("f(*xs, k=1)", unname("k"), "positions"),
        ("import functools\nfunctools.partial(f, k=1)", unname("k"), "positions"),
        ("f(**{'k': 1})", unname("k"), "in a dict"),
        ("d = {'k': 1}\ng(**d)\nf(**d)", rename, "other code reads"),
        ("f(a, b)", name_first, "would follow a keyword"),
        ("f(j=1,  # j\n  k=2)", unname("k"), "comment"),
        ("f'{f(a)}'", add, "quotes"),
        ("f'{f(k=1)=}'", rename, "prints this text"),
    ],
)
def test_declined(source, change, reason):
    assert reason in edited(source, change)[0].advice


def test_effects_make_a_fix_unsafe():
    assert "another order" in edited("f(j=g(), k=h())", unname("k"))[0].assumes
    assert "`g()` has no effect" in edited("f(k=g())", remove("k"))[0].assumes


@pytest.mark.parametrize(
    "change", ["d['j'] = 1", "d.pop('k')", "del d['k']", "g(d)", "e = d", "d |= e", "if c:\n  d = {}"]
)
def test_a_dict_that_may_change_is_not_seen_through(change):
    assert read(f"d = {{'k': 1}}\n{change}\nf(**d)")[2].has("**")


_SIGNATURES = ["a,b=", "a,/,b=,*,c", "a=,*rest,c=", "a,/,**more", "*,a,b=", "a,b,/,c=,*rest,**more"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(_SIGNATURES), st.integers(0, 4), st.lists(st.sampled_from("abcd"), unique=True))
def test_binding_agrees_with_python(signature, count, keywords):
    source = f"f({', '.join(['0'] * count + [f'{name}=0' for name in keywords])})"
    try:
        fits = eval(source, {"f": eval(f"lambda {signature.replace('=', '=0')}: True")})
    except TypeError:
        fits = False
    assert bind(read(source)[2].arguments, parameters(signature)).fits == fits


_SPACE = st.sampled_from(["", " ", "\n  ", "  # c\n  ", "\n\t# c\n\t", " \\\n ", "\n"])
_VALUE = st.sampled_from(["x", "(1, 2)", "'#,é'", "[1,  # c\n 2]", "lambda: 0", "y if x else z"])


@st.composite
def _calls(draw):
    names = [""] * draw(st.integers(0, 2)) + [f"k{index}=" for index in range(draw(st.integers(0, 4)))]
    items = [draw(_SPACE) + name + draw(_VALUE) + draw(st.just("") | _SPACE) for name in names]
    source = f"f({','.join(items)}{draw(st.sampled_from(['', ','])) if items else ''}{draw(_SPACE)})\n"
    return source.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


def _shape(source):
    call = ast.parse(source).body[0].value
    return [ast.unparse(value) for value in call.args], {k.arg: ast.unparse(k.value) for k in call.keywords}


@settings(derandomize=True, max_examples=400, deadline=None)
@given(_calls(), st.lists(st.sampled_from(["keep", "remove", "rename", "unname"]), min_size=4), st.booleans())
def test_any_edit_gives_the_intended_call_and_keeps_comments(source, actions, adds):
    positional, keywords = _shape(source)

    def change(editor, call):
        for name, action in zip(list(keywords), actions, strict=False):
            if action == "remove":
                editor.remove(call.keyword(name))
                del keywords[name]
            elif action == "rename":
                editor.rename(call.keyword(name), name.upper())
                keywords[name.upper()] = keywords.pop(name)
            elif action == "unname":
                editor.make_positional("None", call.keyword(name))
                positional.extend(["None", keywords.pop(name)])
        if adds:
            add(editor, call)
            keywords["z"] = "'1'"

    remedy, result = edited(source, change)
    if result is None:
        assert "a comment would stand at the wrong argument" in remedy.advice
    else:
        assert _shape(result) == (positional, keywords)
        assert result.count("# c") == source.count("# c")
        assert "\r\n" not in source or "\n" not in result.replace("\r\n", "")
