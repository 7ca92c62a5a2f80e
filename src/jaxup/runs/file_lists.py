"""List the files that make up the working tree and the base."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from jaxup.errors import JaxupError
from jaxup.project.folders import TOOL_FOLDERS, is_environment
from jaxup.project.text import listing, shown
from jaxup.runs import git
from jaxup.runs.cache import cache_folder, digest

Files = dict[str, str]
"""The path to copy from, for each path in the tree."""

_TREE_LIMIT = 5 * 2**30
_IGNORED_LIMIT = 100 * 2**20
_LEAST_SIZE = 4096
"""What a file counts for, so that the limits bound the number of files too."""
_LONGEST_LFS_POINTER = 1024
_NOT_COPIED = TOOL_FOLDERS - {"_build"}


class FileLists:
    """The files of one repository, or of one folder outside git."""

    def __init__(self, top: Path, in_git: bool) -> None:
        self.top = top
        self.head = git.commit(top, "HEAD") if in_git else None
        self.notes: list[str] = []
        visible = _within(_TREE_LIMIT, top, git.visible_files(top) if in_git else listing(str(top)))
        if visible is None:
            raise JaxupError(
                f"{top} holds over {_TREE_LIMIT >> 30} GB, which is too much to copy; "
                "run in the project's own folder, and have git ignore its data"
            )
        self._ignored = self._small_ignored_files() if in_git else {}
        self.working: Files = self._ignored | visible

    def at(self, revision: str, scratch: Path) -> Files:
        """The files of a commit and of its submodules, with the ignored files of the working tree."""
        return self._ignored | _committed(self.top, revision, scratch)

    def _small_ignored_files(self) -> Files:
        """Generated code and test data are often ignored, but so are checkpoints."""
        files: Files = {}
        for name in git.ignored_entries(self.top):
            found = _within(_IGNORED_LIMIT, self.top, [name]) if _wanted(name.split("/")) else {}
            if found is None:
                self.notes.append(
                    f"The tests ran without `{shown(str(self.top / name))}`, "
                    f"which git ignores and which is over {_IGNORED_LIMIT >> 20} MB."
                )
            files |= found or {}
        return files


def _committed(top: Path, revision: str, scratch: Path) -> Files:
    git.check_out(top, revision, scratch / "files")
    names, submodules = git.entries(top, revision)
    files = dict(_walk(scratch / "files", names))
    for name, path in files.items():
        if _is_lfs_pointer(path) and os.path.isfile(top / name) and not _is_lfs_pointer(str(top / name)):
            shutil.rmtree(scratch)
            raise JaxupError(
                f"--base: Git LFS has no content for {name} there; run `git lfs fetch` for the base"
            )
    for name, commit in submodules.items():
        if not listing(str(top / name)):
            continue  # The working tree runs without it too.
        if git.top_level(top / name) != top / name or not git.commit(top / name, commit):
            raise JaxupError(f"--base: the submodule {name} lacks the base's commit {commit[:9]}; fetch it")
        inner = _committed(top / name, commit, scratch / digest(name))
        files |= {f"{name}/{each}": path for each, path in inner.items()}
    return files


def _is_lfs_pointer(path: str) -> bool:
    if os.path.islink(path) or os.path.getsize(path) > _LONGEST_LFS_POINTER:
        return False
    return Path(path).read_bytes().startswith(b"version https://git-lfs.github.com/spec/")


def _wanted(parts: list[str]) -> bool:
    """Metadata from the user's own install would hide that of the tree under test."""
    return not any(part in _NOT_COPIED or part.endswith(".egg-info") for part in parts)


def _within(limit: int, top: Path, names: Iterable[str]) -> Files | None:
    """The files at or under these names, unless they are over the limit."""
    files = {}
    for name, path in _walk(top, names):
        limit -= max(_LEAST_SIZE, os.lstat(path).st_size)
        if limit < 0:
            return None
        files[name] = path
    return files


def _walk(top: Path, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    cache = os.path.realpath(cache_folder())
    is_left_out: dict[str, bool] = {"": False}

    def left_out(folder: str) -> bool:
        if folder not in is_left_out:
            above, _, name = folder.rpartition("/")
            path = os.path.join(top, folder)
            is_left_out[folder] = (
                left_out(above)
                or name in (".git", "__pycache__")
                or name.endswith(".egg-info")
                or path == cache
                or os.path.islink(path)
                or is_environment(listing(path))
            )
        return is_left_out[folder]

    pending = list(names)
    while pending:
        name = pending.pop()
        path = os.path.join(top, name)
        folder, _, last = name.rpartition("/")
        if last == ".git" or left_out(folder):
            continue
        if os.path.islink(path) or os.path.isfile(path):
            yield name, path
        elif _wanted([last]) and not left_out(name):
            pending += [f"{name}/{inner}" for inner in listing(path)]
