"""Runs inside the user's pytest, on any Python from 3.8, and writes down each outcome as it happens."""

from __future__ import annotations

import os
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from jaxup.runs.unittest_hook import Events, is_wanted, relative, traceback_of
else:
    from jaxup_verify_hook import Events, is_wanted, relative, traceback_of

_EVENTS = Events()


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


def _attach_traceback(report: Any, call: Any) -> None:
    """pytest's own text depends on `--tb`. An attribute of the report also reaches xdist's controller."""
    if report.failed and call and call.excinfo:
        error = call.excinfo.value
        is_wrapper = type(error).__name__ in ("CollectError", "ConftestImportFailure")
        report.jaxup_traceback = traceback_of((is_wrapper and error.__cause__) or error)


class _Watcher:
    """Is active in xdist's workers too, but only the controller has a file of events."""

    def __init__(self, root: str, only: list[str]) -> None:
        self._root, self._only = root, only

    def _name(self, nodeid: str) -> str:
        """The test as it would be typed, wherever pytest took its root to be."""
        path, separator, rest = nodeid.partition("::")
        return relative(os.path.join(self._root, path)) + separator + rest

    def _write(self, report: Any, collecting: bool) -> None:
        test = self._name(report.nodeid)
        if hasattr(report, "context"):
            parts = [report.context.msg, *(f"{key}={value}" for key, value in report.context.kwargs.items())]
            test += f" ({', '.join(str(part) for part in parts if part)})"
        traceback = getattr(report, "jaxup_traceback", "") or (report.longreprtext if report.failed else "")
        details = {"traceback": traceback, "collecting": collecting, "alias": self._name(report.nodeid)}
        _EVENTS.write(report.outcome, test=test, message=_message(report), **details)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["jaxup_only"] = self._only

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if is_wanted(self._name(item.nodeid), self._only)]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        if isinstance(collector, pytest.Module) and not self._holds_a_wanted_test(collector):
            collector.collect = list  # type: ignore[method-assign]
        report = (yield).get_result()
        _attach_traceback(report, getattr(report, "call", None))

    def _holds_a_wanted_test(self, module: Any) -> bool:
        files = [test.partition("::")[0] for test in self._only]
        # pytest stops if it doesn't find a test that its command line names.
        names_tests = any("::" in argument for argument in module.config.args)
        return (
            names_tests or isinstance(module, pytest.Package) or is_wanted(self._name(module.nodeid), files)
        )

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        _attach_traceback((yield).get_result(), call)

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._write(report, collecting=True)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        _EVENTS.write("started", test=self._name(nodeid))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.outcome != "rerun" and (report.when == "call" or not report.passed):
            self._write(report, collecting=False)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        _EVENTS.write("finished", test=self._name(nodeid))

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        _EVENTS.write("ended", status=int(exitstatus))


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests() -> Generator[None, Any, None]:
    _EVENTS.write("began", runner="pytest")
    outcome = yield
    if outcome.excinfo and outcome.excinfo[0].__name__ == "ConftestImportFailure":
        cause = outcome.excinfo[1].__cause__
        message = f"{type(cause).__name__}: {cause}"
        _EVENTS.write("failed", test=".", message=message, traceback=traceback_of(cause), collecting=True)
        _EVENTS.write("ended", status=1)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    only = _EVENTS.only if _EVENTS.path else getattr(config, "workerinput", {}).get("jaxup_only")
    if only is not None:
        # Trees can be compared only if one failure doesn't hide the tests after it.
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0
        config.pluginmanager.register(
            _Watcher(str(getattr(config, "rootpath", None) or config.rootdir), only)
        )
