"""What an upgrade keeps of the old side, so that a second one compares with the same original."""

from __future__ import annotations

import json
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jaxup.project.model import Project
from jaxup.runs.cache import digest, private_folder, write_whole
from jaxup.runs.locks import Lock
from jaxup.runs.sides import Side, SideRun, load_run
from jaxup.upgrade.origin import Origin

_FORMAT = 1
_KEPT_SECONDS = 30 * 24 * 3600


class Remembered(NamedTuple):
    origin: Origin
    python: str | None
    """The value of `--from-python`."""
    files: Mapping[str, bytes]
    """The code and the pins as they were, by path from the project's root."""


class Memory:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = private_folder("upgrades") / f"{root.name}-{digest(str(root))}"
        self.journal = self._folder.with_name(f"{self._folder.name}.journal")
        """For the write."""

    def recall(self) -> Remembered | None:
        """Nothing once the upgrade is old, or undone, or the project asks for another JAX than it left."""
        with suppress(OSError, ValueError, TypeError, KeyError):
            stored = json.loads((self._folder / "upgrade.json").read_bytes())
            if stored["jaxup_upgrade"] != _FORMAT or time.time() - stored["time"] > _KEPT_SECONDS:
                return None
            files = {name: (self._folder / "files" / name).read_bytes() for name in stored["files"]}
            is_undone = all(self._now(name) == files.get(name) for name in stored["written"])
            if (is_undone and stored["written"]) or stored["jax"] != self._jax_pins():
                return None
            lock, *rest = stored["origin"]
            return Remembered(Origin(Lock(*lock), *rest), stored["python"], files)
        return None

    def keep(self, old: Remembered, written: Sequence[str]) -> None:
        """Call it once the project is written."""
        self.forget()
        for name, content in old.files.items():
            write_whole(self._folder / "files" / name, content)
        stored = {
            "jaxup_upgrade": _FORMAT,
            "time": time.time(),
            "origin": old.origin,
            "python": old.python,
            "files": list(old.files),
            "written": written,
            "jax": self._jax_pins(),
        }
        write_whole(self._folder / "upgrade.json", json.dumps(stored).encode())

    def refresh(self) -> None:
        """Note the pins that a later upgrade from the same original has left."""
        path = self._folder / "upgrade.json"
        write_whole(path, json.dumps(json.loads(path.read_bytes()) | {"jax": self._jax_pins()}).encode())

    def forget(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def keep_run(self, run: SideRun) -> None:
        if run.folder != self._run_folder(run.side):
            run.save(self._run_folder(run.side))

    def run_of(self, side: Side) -> SideRun | None:
        return load_run(self._run_folder(side), side)

    def _run_folder(self, side: Side) -> Path:
        return self._folder / f"run-{digest(json.dumps([str(side.folder), side.command, side.lock.pins]))}"

    def _now(self, name: str) -> bytes | None:
        path = self._root / name
        return path.read_bytes() if path.is_file() else None

    def _jax_pins(self) -> list[str]:
        return [each.specifier for each in Project(str(self._root)).requirements(["jax"])]
