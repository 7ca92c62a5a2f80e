"""Running projects on a release, before and after their safe fixes."""

from __future__ import annotations

import json
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from jaxup import api
from jaxup.runs.environments import release_python
from tools.proofs.running import variables

_RUNNER = Path(__file__).with_name("runner.py")
_LOOKUP_FAILURES = "raises AttributeError", "raises NameError", "raises UnboundLocalError"


class Comparison(NamedTuple):
    folder: Path
    fixed_folder: Path
    report: api.Report
    before: str
    after: str

    @property
    def was_broken(self) -> bool:
        """Whether it failed to find a name before `fix`, which may well make it work."""
        return self.before.startswith(_LOOKUP_FAILURES)


def write_project(folder: Path, files: Mapping[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def outputs(release: str, folders: Sequence[Path], batch: int) -> list[str]:
    """What each `main.py` prints on a release of JAX. A batch of projects shares one process."""
    batches = [
        [str(folder) for folder in folders[start : start + batch]] for start in range(0, len(folders), batch)
    ]
    with tempfile.TemporaryDirectory() as temporary:
        results = Path(temporary, "results")
        command: list[str | Path] = [release_python("jax", release), "-I", _RUNNER, results]
        subprocess.run(command, input=json.dumps(batches), text=True, env=variables(), check=True)
        printed: list[str] = json.loads(results.read_bytes())
    return printed


def compare(release: str, folders: Sequence[Path], batch: int = 1) -> list[Comparison]:
    """Fixes a copy beside each project, with every rule on, and runs both."""
    copies = [shutil.copytree(folder, folder.with_name(f"{folder.name}-fixed")) for folder in folders]
    reports = [api.fix(copy, select=["ALL"]) for copy in copies]
    before, after = (outputs(release, each, batch) for each in (folders, copies))
    for index, (folder, copy) in enumerate(zip(folders, copies, strict=True)):
        if batch > 1 and before[index] != after[index]:
            # A submodule that another project of the batch imported may be all that differs.
            before[index], after[index] = outputs(release, [folder, copy], 1)
    return [Comparison(*row) for row in zip(folders, copies, reports, before, after, strict=True)]
