"""Switch recording on in this process."""

from __future__ import annotations

import atexit
import builtins
import os
import sys

from . import errors, loading, runners, runtime
from .log import SETTINGS_VARIABLE, log


def start() -> None:
    if SETTINGS_VARIABLE not in os.environ:
        return
    log.configure(os.environ[SETTINGS_VARIABLE])
    log.open()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=log.open)
    atexit.register(_finish)
    if log.lines:
        vars(builtins)["__jaxup__"] = runtime
    errors.install()
    runners.install()
    loading.install()


def _finish() -> None:
    errors.record_last_error()
    # Python resets the builtins before it runs the last `__del__` methods.
    for module in list(sys.modules.values()):
        if type(module) is type(sys) and vars(module).get("__file__") in loading.instrumented_files:
            vars(module)["__jaxup__"] = runtime
    if not isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        log.write("finished")
