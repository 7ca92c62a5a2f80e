"""Switch recording on in this process."""

from __future__ import annotations

import atexit
import builtins
import os
import sys

from . import errors, loading, notebooks, runners
from .log import RUNTIME, SETTINGS_VARIABLE, log


def start() -> None:
    if SETTINGS_VARIABLE not in os.environ:
        return
    log.configure(os.environ[SETTINGS_VARIABLE])
    log.open()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=log.open)
    atexit.register(_finish)
    if log.lines:
        from . import runtime

        vars(builtins)[RUNTIME] = runtime
        runners.on_new_test.append(runtime.start_test)
    errors.install()
    runners.install()
    notebooks.install()
    loading.install()


def _finish() -> None:
    errors.record_last_error()
    # Python resets the builtins before it runs the last `__del__` methods.
    for module in list(sys.modules.values()):
        if type(module) is type(sys) and vars(module).get("__file__") in loading.instrumented_files:
            vars(module)[RUNTIME] = vars(builtins)[RUNTIME]
    if not isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        log.write("finished")
