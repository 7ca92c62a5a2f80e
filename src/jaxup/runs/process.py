"""Run the user's command so that nothing of it outlives the run."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE

from jaxup.errors import JaxupError

_TICK_SECONDS = 0.5


def run_logged(
    command: Sequence[str],
    folder: Path,
    variables: Mapping[str, str],
    log: Path,
    timeout: float | None,
    tick: Callable[[], None],
) -> int | None:
    """The exit status, or None after a timeout. `tick` is called now and then while it runs."""
    deadline = time.monotonic() + (timeout or float("inf"))
    supervisor = [sys.executable, str(Path(__file__).with_name("supervisor.py"))]
    # On leaving, the pipe to the supervisor is closed, and it is waited for.
    with subprocess.Popen(supervisor, stdin=PIPE, stdout=PIPE, start_new_session=True) as process:
        assert process.stdin and process.stdout
        process.stdin.write(json.dumps([command, str(folder), variables, str(log)]).encode() + b"\n")
        process.stdin.flush()
        try:
            while process.poll() is None and time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(min(_TICK_SECONDS, deadline - time.monotonic()))
                tick()
        finally:
            process.stdin.close()
            process.wait()
        status: int | str | None = json.loads(process.stdout.read() or '"its supervisor was killed"')
    if isinstance(status, str):
        raise JaxupError(f"cannot run {os.path.basename(command[0])}: {status}")
    return status


@contextmanager
def terminations_interrupt() -> Iterator[None]:
    """Clean up as for Ctrl-C when a job is cancelled or the terminal closes."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    handled = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in handled:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
