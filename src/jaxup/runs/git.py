"""Read the user's repository, and make clones of it that can be written to."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path

from jaxup.errors import JaxupError

# Git sets these for its hooks. They would point a command in a clone at the user's repository.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


class GitError(JaxupError):
    """Git is missing, or failed."""


def neutral_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _LOCATING}


def _git(folder: Path, *arguments: str | Path) -> str:
    command = ["git", "--no-optional-locks", "-c", f"core.hooksPath={os.devnull}", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, env=neutral_variables(), capture_output=True)
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        raise GitError(f"git {arguments[0]}: {' '.join(os.fsdecode(done.stderr).split())}")
    return os.fsdecode(done.stdout)


def top_level(folder: Path) -> Path | None:
    """The root of the repository that `folder` is part of."""
    try:
        top = Path(_git(folder, "rev-parse", "--show-toplevel").removesuffix("\n")).resolve()
    except GitError:
        return None
    try:
        _git(folder, "check-ignore", "--quiet", ".")
    except GitError:
        return top
    return top if top == folder else None


def commit(top: Path, ref: str) -> str | None:
    try:
        return _git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}").strip()
    except GitError:
        return None


def visible_files(top: Path) -> list[str]:
    """What is tracked or could be. A submodule or an inner repository is one entry."""
    return _listed(top, "--cached", "--others", "--exclude-standard")


def ignored_entries(top: Path) -> list[str]:
    return _listed(top, "--others", "--ignored", "--exclude-standard", "--directory")


def _listed(top: Path, *options: str) -> list[str]:
    return [name.removesuffix("/") for name in _git(top, "ls-files", "-z", *options).split("\0") if name]


def clone(top: Path, revision: str, folder: Path, *, with_files: bool) -> None:
    """Make `folder` a repository at this commit, which borrows the objects of `top`."""
    try:
        if (folder / ".git" / "HEAD").read_text().strip() == revision and _marker(folder).exists():
            return
    except OSError:
        pass
    shutil.rmtree(folder, ignore_errors=True)
    _git(top, "clone", "--quiet", "--shared", "--no-checkout", "--origin=origin", "--", top, folder)
    _git(folder, "remote", "remove", "origin")
    _git(folder, "update-ref", "--no-deref", "HEAD", revision)
    _git(folder, "reset", "--quiet", "--hard" if with_files else "--mixed")
    _marker(folder).touch()


def _marker(folder: Path) -> Path:
    return folder / ".git" / "jaxup-complete"
