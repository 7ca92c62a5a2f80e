"""Runs inside the user's pytest, on any Python from 3.8, and writes down each outcome as it happens."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Generator
from typing import Any

import pytest

# Taken out of the environment, so that a pytest started by a test, or by xdist, records nothing.
_EVENTS = os.environ.pop("JAXUP_VERIFY_EVENTS", "")
_FOLDER = os.environ.get("JAXUP_VERIFY_FOLDER", "")


def _record(event: str, **fields: object) -> None:
    if _EVENTS:
        with open(_EVENTS, "a", encoding="utf-8") as file:
            file.write(json.dumps({"event": event, **fields}) + "\n")


def _message(report: Any) -> str:
    if hasattr(report, "wasxfail"):
        return "expected to fail"
    if isinstance(report.longrepr, tuple):
        return str(report.longrepr[2])
    if hasattr(report.longrepr, "reprcrash") and report.longrepr.reprcrash:
        return str(report.longrepr.reprcrash.message)
    lines = report.longreprtext.strip().splitlines() or [""]
    errors = [line[1:].strip() for line in lines if line.startswith("E   ") and line[4:5].strip()]
    return str((errors or lines)[-1])


class _Recorder:
    def __init__(self, root: str) -> None:
        self._root = root

    def _name(self, nodeid: str) -> str:
        """The test as it would be typed, wherever pytest took its root to be."""
        path, separator, rest = nodeid.partition("::")
        return (
            os.path.relpath(os.path.join(self._root, path), _FOLDER).replace(os.sep, "/") + separator + rest
        )

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            _record(report.outcome, test=self._name(report.nodeid), message=_message(report), collecting=True)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        _record("started", test=self._name(nodeid))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" or not report.passed:
            _record(report.outcome, test=self._name(report.nodeid), message=_message(report))

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        _record("finished", test=self._name(nodeid))

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        _record("ended", status=int(exitstatus), jax=getattr(sys.modules.get("jax"), "__version__", None))


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests() -> Generator[None, Any, None]:
    _record("began")
    outcome = yield
    if outcome.excinfo and outcome.excinfo[0].__name__ == "ConftestImportFailure":
        cause = outcome.excinfo[1].__cause__
        _record("failed", test=".", message=f"{type(cause).__name__}: {cause}", collecting=True)
        _record("ended", status=1, jax=None)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    if _EVENTS:
        # Trees can be compared only if one failure doesn't hide the tests after it.
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0
        config.pluginmanager.register(_Recorder(str(getattr(config, "rootpath", None) or config.rootdir)))
