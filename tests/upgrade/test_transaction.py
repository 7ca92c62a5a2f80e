import errno
import os
import signal
import subprocess
import sys
import time
from textwrap import dedent

import pytest

from jaxup.errors import JaxupError
from jaxup.upgrade import transaction
from jaxup.upgrade.transaction import Write, recover, write_all

BEFORE = {"a.py": "old a", "b.py": "old b"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project").mkdir()
    for name, text in BEFORE.items():
        (tmp_path / "project" / name).write_text(text)
    return tmp_path / "project"


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def write(folder):
    writes = [
        Write(str(folder / "a.py"), b"old a", b"new a"),
        Write(str(folder / "c.txt"), None, b"new c"),
        Write(str(folder / "b.py"), b"old b", b"new b"),
    ]
    write_all(writes, folder.parent / "journal")


def test_all_files_are_written_and_nothing_else_is_left(folder):
    (folder / "a.py").chmod(0o755)
    write(folder)
    assert contents(folder) == {"a.py": "new a", "b.py": "new b", "c.txt": "new c"}
    assert os.access(folder / "a.py", os.X_OK)
    assert os.listdir(folder.parent) == ["project"]


@pytest.mark.parametrize("name", ["b.py", "c.txt"])
def test_a_file_that_the_user_changed_stops_everything(folder, name):
    (folder / name).write_text("mine")
    with pytest.raises(JaxupError, match=rf"{name}.*nothing was written"):
        write(folder)
    assert contents(folder) == {**BEFORE, name: "mine"}


@pytest.mark.parametrize(
    ("error", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), JaxupError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failure_halfway_is_undone(folder, monkeypatch, error, raised):
    write_file = transaction.write_file

    def fail_on_the_last(path, old, new):
        if path.endswith("b.py"):
            raise error
        write_file(path, old, new)

    monkeypatch.setattr(transaction, "write_file", fail_on_the_last)
    with pytest.raises(raised):
        write(folder)
    assert contents(folder) == BEFORE


KILLED_HALFWAY = """
    import contextlib, os, signal, sys
    from pathlib import Path
    from jaxup.upgrade import transaction

    write_file = transaction.write_file
    def write_and_die(*arguments):
        write_file(*arguments)
        os.kill(os.getpid(), signal.SIGKILL)
    transaction.write_file = write_and_die
    if sys.argv[1] == "unwatched":
        transaction._undone_unless_finished = contextlib.nullcontext
    writes = [transaction.Write(os.path.abspath(f"{n}.py"), b"old " + n.encode(), b"new") for n in "ab"]
    transaction.write_all(writes, Path("../journal").absolute())
"""


def kill_halfway(folder, how):
    done = subprocess.run([sys.executable, "-c", dedent(KILLED_HALFWAY), how], cwd=folder)
    assert done.returncode == -signal.SIGKILL


def test_a_kill_is_undone_by_the_watchdog(folder):
    kill_halfway(folder, "watched")
    deadline = time.monotonic() + 60
    while (folder.parent / "journal").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert contents(folder) == BEFORE


def test_a_power_cut_is_undone_by_the_next_run_unless_the_user_has_edited_since(folder):
    kill_halfway(folder, "unwatched")
    assert contents(folder)["a.py"] == "new"
    recover(folder.parent / "journal")
    assert contents(folder) == BEFORE
    kill_halfway(folder, "unwatched")
    (folder / "a.py").write_text("mine")
    recover(folder.parent / "journal")
    assert contents(folder) == {**BEFORE, "a.py": "mine"}
