import pytest

from jaxup.runs.copy_store import CopyStore


@pytest.fixture
def copy(repository, monkeypatch):
    monkeypatch.setenv("JAXUP_CACHE_DIR", str(repository.path / "cache"))

    def copy(side):
        with CopyStore(repository.path, "HEAD") as workspace:
            return workspace.tree(repository.path, side).path, workspace.notes

    return copy


def contents(folder):
    files = (path for path in folder.rglob("*.py") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_what_each_side_holds(repository, copy):
    repository.commit({".gitignore": "made.py\nweights/\n", "a.py": "old", "gone.py": "", "made.py": ""})
    repository.write(
        {"a.py": "new", "added.py": "", "env/pyvenv.cfg": "", "env/a.py": "", "weights/a.py": ""}
    )
    (repository.path / "gone.py").unlink()
    with (repository.path / "weights/big").open("wb") as file:
        file.truncate(2**30)
    assert contents(copy("base")[0]) == {"a.py": "old", "gone.py": "", "made.py": ""}
    working, (note,) = copy("working")
    assert contents(working) == {"a.py": "new", "added.py": "", "made.py": ""}
    assert "weights" in note


def test_a_copy_is_put_right_before_it_is_used_again(repository, copy):
    repository.commit({"a.py": "1", "b.py": "1", "package/c.py": "", "was_a_file": ""})
    working, _ = copy("working")
    (working / "b.py").write_text("changed by a test")
    (working / "litter.py").touch()
    (working / "package/__pycache__").mkdir()
    repository.git("rm", "--quiet", "-r", "package", "was_a_file")
    repository.write({"a.py": "2", "was_a_file/d.py": ""})
    assert copy("working")[0] == working
    assert contents(working) == {"a.py": "2", "b.py": "1", "was_a_file/d.py": ""}
    assert not (working / "package").exists()


def test_links_do_not_lead_back_into_the_users_files(repository, copy):
    repository.write({"a.py": "mine", "../outside.py": "outside"})
    (repository.path / "absolute.py").symlink_to(repository.path / "a.py")
    (repository.path / "out.py").symlink_to("../outside.py")
    repository.commit({})
    for side in "base", "working":
        folder, _ = copy(side)
        (folder / "absolute.py").write_text("theirs")
        assert contents(folder) == {"a.py": "theirs", "absolute.py": "theirs", "out.py": "outside"}
    assert (repository.path / "a.py").read_text() == "mine"
