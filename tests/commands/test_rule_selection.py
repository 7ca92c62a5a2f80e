import json

import pytest

from jaxup import api

STYLE = "import jax\njax.tree_util.tree_map(f, x)\n"
TARGET = ("--target", "jax==0.12.2")
JSON = ("--output-format", "json")
BASELINE = ("--baseline", "baseline.json")


@pytest.mark.parametrize(
    ("settings", "flags", "expected"),
    [
        ("", "", ["removed"]),
        ("", "--extend-select legacy", ["legacy", "removed"]),
        ("", "--select ALL", ["legacy", "removed"]),
        ("", "--select legacy", ["legacy"]),
        ("", "--select removed --extend-select legacy", ["legacy", "removed"]),
        ("", "--extend-select ALL --ignore legacy", ["removed"]),
        ('extend-select = ["legacy"]', "", ["legacy", "removed"]),
        ('extend-select = ["legacy"]', "--select removed", ["removed"]),
        ('extend-select = ["legacy"]', "--ignore legacy", ["removed"]),
        ('select = "ALL"', "", ["legacy", "removed"]),
        ('ignore = ["legacy"]', "--extend-select legacy", ["legacy", "removed"]),
    ],
)
def test_flags_and_settings(project, jaxup, settings, flags, expected):
    project({"a.py": STYLE + "jax.tree_leaves(x)\n", "pyproject.toml": f"[tool.jaxup]\n{settings}\n"})
    assert [each["rule"] for each in jaxup("check", *TARGET, *JSON, *flags.split()).findings] == expected


def test_style_is_left_alone_until_it_is_asked_for(project, jaxup):
    path = project({"a.py": STYLE}) / "a.py"
    assert (jaxup("fix", *TARGET).status, path.read_text()) == (0, STYLE)
    assert "--extend-select legacy" in jaxup("check", *TARGET, "--extend-select", "legacy").out
    assert len(api.check(target="jax==0.12.2", extend_select="legacy").findings) == 1
    api.fix(target="jax==0.12.2", extend_select=["legacy"])
    assert path.read_text() == "import jax\njax.tree.map(f, x)\n"


def test_an_unknown_rule_is_refused(project, jaxup):
    project({"a.py": STYLE})
    ran = jaxup("check", "--extend-select", "legasy")
    assert ran.status == 2
    assert "--extend-select: unknown rule 'legasy'" in ran.err


def test_old_spellings_that_warn_are_reported_and_fixed_by_default(project, jaxup):
    path = project({"a.py": "import jax\nfrom flax.experimental import nnx\njax.host_id(nnx)\n"}) / "a.py"
    target = (*TARGET, "--target", "flax==0.12.12")
    assert [each["rule"] for each in jaxup("check", *target, *JSON).findings] == ["deprecated"] * 2
    jaxup("fix", *target)
    assert path.read_text() == "import jax\nfrom flax import nnx\njax.process_index(nnx)\n"


def test_a_comment_for_a_rule_that_is_off_is_not_unused(project, jaxup):
    lines = [
        "import jax",
        "jax.tree_util.tree_map  # jaxup: ignore[legacy]",
        "jax.tree_util.tree_map  # jaxup: ignore",
        "jax.tree_util.tree_map",
        "jax.tree.map  # jaxup: ignore",
    ]
    project({"a.py": "\n".join(lines)})
    found = jaxup("check", *TARGET, *JSON).findings
    assert [(each["line"], each["rule"]) for each in found] == [(5, "unused-suppression")]


def test_recording_a_baseline_keeps_the_entries_of_a_rule_that_is_off(project, jaxup):
    project({"a.py": STYLE})
    jaxup("check", *TARGET, *BASELINE, "--write-baseline", "--select", "ALL")
    jaxup("check", *TARGET, *BASELINE, "--write-baseline")
    assert jaxup("check", *TARGET, *BASELINE, "--select", "ALL").status == 0


def test_a_baseline_that_holds_host_id_as_legacy_still_accepts_it(project, jaxup):
    entry = {"path": "a.py", "rule": "legacy", "symbol": "jax.host_id", "code": "jax.host_id()", "count": 1}
    baseline = json.dumps({"jaxup_baseline": 1, "findings": [entry]})
    project({"a.py": "import jax\njax.host_id()\n", "baseline.json": baseline})
    assert jaxup("check", *TARGET).status == 1
    assert jaxup("check", *TARGET, *BASELINE).status == 0
