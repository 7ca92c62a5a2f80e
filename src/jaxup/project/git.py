"""Ask git about a project, where git and a repository are there."""

from __future__ import annotations

import os


def repository_root(folder: str) -> str | None:
    """The top of the working tree that holds an absolute folder."""
    while not os.path.exists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return folder


def git_output(folder: str, *arguments: str) -> bytes:
    """What git prints, which is nothing if it fails or isn't installed."""
    import subprocess

    # A repository's own settings must not make git start a program.
    command = ["git", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", *arguments]
    # In a hook, these point at the repository that is being committed to, which may be another.
    variables = {
        name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE")
    }
    try:
        done = subprocess.run(
            command, cwd=folder, env=variables, stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError:
        return b""
    return b"" if done.returncode else done.stdout
