"""The part of the cache that `verify` keeps: copies of projects, and logs."""

from __future__ import annotations

import itertools
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from jaxup.errors import JaxupError
from jaxup.folders import KEPT_SECONDS
from jaxup.runs import git
from jaxup.runs.cache import digest, is_long_unused, lock_of, mark_used, private_folder
from jaxup.runs.file_lists import FileLists
from jaxup.runs.project_copy import ProjectCopy


def folder(name: str) -> Path:
    return private_folder("verify-1") / name


class CopyStore(ExitStack):
    """The copies of projects that one run has to itself until it ends."""

    def __init__(self, root: Path, base: str | None) -> None:
        super().__init__()
        self._sources: dict[Path, FileLists] = {}
        self._slots: dict[Path, Path] = {}
        self._trees: dict[tuple[Path, str], ProjectCopy] = {}
        top = git.top_level(root)
        self._top = top or root
        self._base = git.commit(top, base) if top and base is not None else None
        if base is not None and not self._base:
            cause = "no such commit" if top else f"{root} is not in a git repository, or git is missing"
            raise JaxupError(f"--base {base}: {cause}")
        self.base = f"{base} ({self._base[:9]})" if self._base else None
        self.logs = _new_log_folder()

    @property
    def notes(self) -> list[str]:
        return [note for sources in self._sources.values() for note in sources.notes]

    def tree(self, root: Path, name: str) -> ProjectCopy:
        """The copy that holds the user's folder `root`.

        `base` is the base commit; only the main project's repository has one. `working`, and any other
        name, is a separate copy of the working tree.
        """
        top = git.top_level(root)
        in_git, top = top is not None, top or root
        if top not in self._sources:
            self._sources[top] = FileLists(top, in_git)
            self._slots[top] = self._free_slot(top)
        sources, slot = self._sources[top], self._slots[top]
        revision = self._base if name == "base" and top == self._top else None
        name = "working" if name == "base" and not revision else name
        if (top, name) not in self._trees:
            files = sources.at(revision, slot / "checkouts") if revision else sources.working
            self._trees[top, name] = ProjectCopy(slot / name, top, files, revision or sources.head)
        return self._trees[top, name]

    def _free_slot(self, top: Path) -> Path:
        slots = (folder("projects") / f"{top.name}-{digest(str(top))}-{n}" for n in itertools.count())
        slot = next(slot for slot in slots if _take(slot, self))
        mark_used(slot)
        for unused in filter(is_long_unused, copies()):
            if _take(unused, self):
                shutil.rmtree(unused, ignore_errors=True)
        return slot


def _take(slot: Path, holder: ExitStack) -> bool:
    """Lock a slot for as long as `holder` is open, unless another run has it."""
    lock = lock_of(slot)
    slot.parent.mkdir(parents=True, exist_ok=True)
    try:
        holder.enter_context(lock.acquire(timeout=0))
    except TimeoutError:
        return False
    return True


def _new_log_folder() -> Path:
    folder("logs").mkdir(parents=True, exist_ok=True)
    oldest = _dated(time.time() - KEPT_SECONDS)
    for logs in folder("logs").iterdir():
        if logs.name < oldest:
            shutil.rmtree(logs, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix=_dated(time.time()), dir=folder("logs")))


def _dated(moment: float) -> str:
    return time.strftime("%Y-%m-%d-%H%M%S-", time.localtime(moment))


def copies() -> Iterator[Path]:
    return (slot for slot in sorted(folder("projects").glob("*")) if slot.is_dir())


def clear() -> bool:
    """Delete the copies and logs. Returns False, and deletes nothing, if a run is using them."""
    with ExitStack() as holder:
        if not all(_take(slot, holder) for slot in copies()):
            return False
        for path in [*copies(), folder("logs"), private_folder("locks")]:
            shutil.rmtree(path, ignore_errors=True)
    return True
