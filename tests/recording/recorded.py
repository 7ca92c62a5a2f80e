"""Write a small project, and run a command on it with recording."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from textwrap import dedent

from jaxup.runs.recording import RecordingOptions, read_recording, recording_environment


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(dedent(text).lstrip("\n"))
    return root


def run(root, *arguments, python=sys.executable, variables=(), **options):
    """The finished process and its recording."""
    folder = Path(tempfile.mkdtemp(dir=root.parent))
    environ = {**os.environ, "PYTHONPATH": "", **dict(variables)}
    environ = recording_environment(RecordingOptions(root, folder, **options), environ)
    command = [python, *(arguments or ["main.py"])]
    process = subprocess.run(command, cwd=root, env=environ, capture_output=True, text=True)
    return process, read_recording(folder)


def places(differences):
    return [(one.line, one.callee) for one in differences]
