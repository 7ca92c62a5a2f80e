import codecs
import json
from pathlib import Path

import pytest
from report.reports import finding

from jaxup import api
from jaxup.errors import JaxupError
from jaxup.report.baseline import new_findings, write_baseline

BASELINE = "baseline.json"


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def recorded():
    return [(entry["path"], entry["count"]) for entry in json.loads(Path(BASELINE).read_text())["findings"]]


def test_a_finding_may_move_and_be_indented():
    write_baseline(BASELINE, [finding()])
    moved = finding(line=90, column=5, source_line="\ty =  jax.tree_map(f, x) ", message="reworded")
    assert new_findings(BASELINE, [moved]) == []


@pytest.mark.parametrize("field", ["path", "rule", "symbol", "source_line"])
def test_anything_else_is_new(field):
    write_baseline(BASELINE, [finding()])
    other = finding(**{field: "other"})
    assert new_findings(BASELINE, [other, finding()]) == [other]


def test_repeats_are_counted():
    repeats = [finding(line=line) for line in (1, 2, 3)]
    write_baseline(BASELINE, repeats[:2])
    assert new_findings(BASELINE, repeats) == repeats[2:]


def test_long_lines_are_short_in_the_file_and_still_told_apart():
    first, second = (finding(source_line="x" * 9000 + end) for end in "ab")
    write_baseline(BASELINE, [first])
    assert new_findings(BASELINE, [second, first]) == [second]
    assert Path(BASELINE).stat().st_size < 500


def test_it_is_sorted_and_relative_to_itself(tmp_path, monkeypatch):
    write_baseline(BASELINE, [finding(path=str(tmp_path / "src/b.py")), *[finding(path="./a.py")] * 2])
    assert recorded() == [("a.py", 2), ("src/b.py", 1)]
    Path("src").mkdir()
    monkeypatch.chdir("src")
    assert new_findings(f"../{BASELINE}", [finding(path="b.py")]) == []


def test_recording_some_files_keeps_the_others_that_exist():
    Path("kept.py").touch()
    Path("mended.py").touch()
    write_baseline(BASELINE, [finding(path=name) for name in ("kept.py", "mended.py", "deleted.py")])
    write_baseline(
        BASELINE, [finding(path="new.py")], checked={"mended.py": ["removed"], "new.py": ["removed"]}
    )
    assert recorded() == [("kept.py", 1), ("new.py", 1)]


def test_as_windows_saves_it():
    write_baseline(BASELINE, [finding()])
    Path(BASELINE).write_bytes(codecs.BOM_UTF8 + Path(BASELINE).read_bytes().replace(b"\n", b"\r\n"))
    assert new_findings(BASELINE, [finding()]) == []


def test_another_file_is_never_overwritten():
    Path("model.py").write_text("x = 1\n")
    with pytest.raises(JaxupError, match="not a jaxup baseline"):
        write_baseline("model.py", [])
    assert Path("model.py").read_text() == "x = 1\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such baseline"),
        ("{\n<<<<<<< HEAD", r"not a valid baseline \(line 2\)"),
        ("[]", "not a valid baseline"),
        ('{"jaxup_baseline": 1, "findings": [{}]}', "not a valid baseline"),
        ('{"jaxup_baseline": 2}', "format 2"),
    ],
)
def test_bad_baselines(content, cause):
    if content:
        Path(BASELINE).write_text(content)
    with pytest.raises(JaxupError, match=f"^{BASELINE}: .*{cause}"):
        new_findings(BASELINE, [])


def test_a_baseline_of_the_first_release_holds_whatever_the_messages_say(monkeypatch):
    """jaxup's first release wrote this file. Never write it again."""
    monkeypatch.chdir(Path(__file__).parents[1] / "data" / "baseline")
    found = api.check(target="jax>=0.4.26,<=0.12.2").findings
    assert len({each.rule for each in found}) >= 8
    assert new_findings("format-1.json", found) == []
    assert (
        new_findings("format-1.json", [each._replace(message="", advice="", fix=None) for each in found])
        == []
    )
