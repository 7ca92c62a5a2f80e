"""Runs inside the user's Python, from 3.8 on, and writes down the outcome of each test as it happens.

A `.pth` file imports it at start-up. It watches unittest's runner, which absltest uses too, and
`pytest_plugin` uses its helpers.
"""

from __future__ import annotations

import functools
import importlib.util
import json
import os
import site
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

FOLDER = os.environ.get("JAXUP_VERIFY_FOLDER", "")
_LONGEST_TRACEBACK = 20_000


class Events:
    """One test runner's end of the file of events."""

    def __init__(self) -> None:
        # Taken out of the environment, so that a runner that a test starts records and skips nothing.
        self.path = os.environ.pop("JAXUP_VERIFY_EVENTS", "")
        self.only: list[str] = json.loads(os.environ.pop("JAXUP_VERIFY_ONLY", "[]"))
        """The tests to run, if not all."""

    def write(self, event: str, **fields: object) -> None:
        if self.path:
            with open(self.path, "a", encoding="utf-8") as file:
                file.write(json.dumps({"event": event, **fields}) + "\n")


def is_wanted(test: str, only: list[str]) -> bool:
    """Whether it is one of those tests, holds one as a subtest, or is in one of those files or folders."""
    return not only or any(
        each in (test, ".") or each.startswith(f"{test} ") or test.startswith((f"{each}::", f"{each}/"))
        for each in only
    )


def relative(path: str) -> str:
    return os.path.relpath(path, FOLDER).replace(os.sep, "/")


def traceback_of(error: BaseException) -> str:
    import traceback

    text = "".join(traceback.format_exception(type(error), error, error.__traceback__))
    half = _LONGEST_TRACEBACK // 2
    return text if len(text) <= _LONGEST_TRACEBACK else f"{text[:half]}\n...\n{text[-half:]}"


def _name(test: Any) -> str:
    """As pytest would name it, since `__main__` says nothing when a script runs several files."""
    if hasattr(test, "test_case"):
        return _name(test.test_case) + str(test.id())[len(test.test_case.id()) :]
    kind = type(test)
    if kind.__name__ == "_FailedTest":
        return str(test._testMethodName).replace(".", "/") + ".py"
    if kind.__name__ == "_ErrorHolder":
        return str(test.id())
    path = getattr(sys.modules.get(kind.__module__), "__file__", None)
    if path is None or kind.__module__ in ("doctest", "unittest.case"):
        return str(test.id())
    return f"{relative(path)}::{kind.__qualname__}::{test._testMethodName}"


def _watch(result: Any, events: Events) -> None:
    """Have one result object report what it is told."""

    def report(state: str, test: Any, error: Any = None, message: str = "") -> None:
        text = traceback_of(error[1]) if error else ""
        message = f"{error[0].__name__}: {error[1]}" if error else message
        alias = getattr(test, "test_case", test).id()
        collecting = type(test).__name__ in ("_FailedTest", "_ErrorHolder")
        events.write(
            state, test=_name(test), message=message, traceback=text, collecting=collecting, alias=alias
        )

    def before(method: str, action: Callable[..., None]) -> None:
        original = getattr(result, method)

        def watched(*arguments: Any) -> Any:
            action(*arguments)
            return original(*arguments)

        setattr(result, method, watched)

    before("startTest", lambda test: events.write("started", test=_name(test)))
    before("stopTest", lambda test: events.write("finished", test=_name(test)))
    before("addSuccess", lambda test: report("passed", test))
    before("addError", lambda test, error: report("failed", test, error))
    before("addFailure", lambda test, error: report("failed", test, error))
    before("addSkip", lambda test, reason: report("skipped", test, None, str(reason)))
    before("addExpectedFailure", lambda test, _: report("skipped", test, None, "expected to fail"))
    before("addUnexpectedSuccess", lambda test: report("failed", test, None, "passed, and should fail"))
    before("addSubTest", lambda _, subtest, error: report("failed" if error else "passed", subtest, error))


def _selected(suite: Any, only: list[str]) -> list[Any]:
    if not hasattr(suite, "__iter__"):
        return [suite] if is_wanted(_name(suite), only) or type(suite).__name__ == "_FailedTest" else []
    return [test for part in suite for test in _selected(part, only)]


def _watch_unittest(module: ModuleType) -> None:
    run = module.TextTestRunner.run

    @functools.wraps(run)
    def watched_run(runner: Any, suite: Any) -> Any:
        events = Events()
        if not events.path:
            return run(runner, suite)
        make_result = runner._makeResult

        def make_watched_result() -> Any:
            result = make_result()
            _watch(result, events)
            return result

        # Two runs can be compared only if one failure doesn't hide the tests after it.
        runner._makeResult, runner.failfast = make_watched_result, False
        if events.only:
            suite = sys.modules["unittest"].TestSuite(_selected(suite, events.only))
        events.write("began", runner="unittest")
        try:
            result = run(runner, suite)
        finally:
            runner._makeResult = make_result
            os.environ.update(JAXUP_VERIFY_EVENTS=events.path, JAXUP_VERIFY_ONLY=json.dumps(events.only))
        events.write("ended", status=int(not result.wasSuccessful()))
        return result

    module.TextTestRunner.run = watched_run


class _UnittestFinder:
    """Waits for the import of unittest, which most programs never make."""

    def find_spec(self, name: str, *_: object) -> Any:
        if name != "unittest.runner" or self not in sys.meta_path:
            return None
        sys.meta_path.remove(self)
        spec: Any = importlib.util.find_spec(name)
        execute = spec.loader.exec_module

        def execute_and_watch(module: ModuleType) -> None:
            execute(module)
            _watch_unittest(module)

        spec.loader.exec_module = execute_and_watch
        return spec


def start() -> None:
    """Make the project's copy importable. Copies share an environment this way."""
    for folder in filter(None, os.environ.get("JAXUP_VERIFY_SITES", "").split(os.pathsep)):
        site.addsitedir(folder)
    # A command that sets PYTHONPATH itself would otherwise go unrecorded.
    recorder = os.environ.get("JAXUP_VERIFY_RECORDER")
    if recorder and recorder not in sys.path and "sitecustomize" not in sys.modules:
        sys.path.insert(0, recorder)
    if "JAXUP_VERIFY_EVENTS" in os.environ and not any(isinstance(f, _UnittestFinder) for f in sys.meta_path):
        sys.meta_path.insert(0, _UnittestFinder())
