"""Start a recording: the variables that make every Python process of a command record itself."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from jaxup.errors import JaxupError
from jaxup.runs.recording.recorder.log import SETTINGS_VARIABLE

_STARTUP = Path(__file__).with_name("startup")


@dataclass(frozen=True)
class RecordingOptions:
    """Imports, uncaught errors and deprecation warnings are always recorded."""

    root: Path
    """The copy of the project that the command runs. Places are relative to it."""
    folder: Path
    """Where the recording goes. Use a new one for each run."""
    calls: bool = True
    """Record the project's calls, what it prints, and the lines that it executes."""
    tracers: bool = True
    """With `calls`, also record values inside `jit`, `grad`, `vmap` and `scan`."""
    lines: bool = False
    """Record the executed lines even without `calls`."""


def recording_environment(options: RecordingOptions, environ: Mapping[str, str]) -> dict[str, str]:
    """All of `environ`, changed so that a command records itself. Creates the folder, for the user alone."""
    try:
        options.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        options.folder.chmod(0o700)
    except OSError as error:
        raise JaxupError(f"cannot record in {options.folder}: {error.strerror}") from None
    settings = {
        "root": str(options.root.resolve()),
        "folder": str(options.folder.resolve()),
        "calls": options.calls,
        "tracers": options.calls and options.tracers,
        "lines": options.calls or options.lines,
    }
    variables = dict(environ)
    variables[SETTINGS_VARIABLE] = json.dumps(settings)
    variables["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_STARTUP), environ.get("PYTHONPATH")]))
    if options.calls:
        # Sets of strings then have one order in every run.
        variables.setdefault("PYTHONHASHSEED", "0")
    return variables


def notebook_command(notebook: str) -> list[str]:
    """A command that runs a notebook's cells in order, without Jupyter. It needs `recording_environment`."""
    return ["python", "-m", "_jaxup_recorder.run_notebook", notebook]
