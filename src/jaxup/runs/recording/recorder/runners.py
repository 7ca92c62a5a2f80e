"""Follow pytest and unittest: which test is running, and why one failed."""

from __future__ import annotations

import os
import sys

from . import loading, places
from .errors import record_error
from .log import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

on_new_test: list[Callable[[], None]] = []


def install() -> None:
    loading.after_import("_pytest.config", _watch_pytest)
    loading.after_import("_pytest.assertion.rewrite", _watch_assertion_rewriting)
    loading.after_import("unittest.result", _watch_unittest)


def observe(owner: Any, name: str, observer: Callable[..., object]) -> None:
    """Call `observer` after each call of a method, with the same positional arguments."""
    method = getattr(owner, name)

    def observed(*arguments: Any, **keywords: Any) -> Any:
        result = method(*arguments, **keywords)
        observer(*arguments)
        return result

    setattr(owner, name, observed)


def _set_test(name: str | None) -> None:
    for listener in on_new_test:
        listener()
    log.test = name


class _PytestPlugin:
    def pytest_configure(self, config: Any) -> None:
        self._root = str(getattr(config, "rootpath", None) or config.rootdir)
        self._folder = os.getcwd()
        self._outer_test = log.test

    def _name(self, nodeid: str) -> str:
        path, separator, rest = nodeid.partition("::")
        relative = os.path.relpath(os.path.join(self._root, path), self._folder)
        return relative.replace(os.sep, "/") + separator + rest

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        _set_test(self._name(nodeid))

    def pytest_runtest_logfinish(self) -> None:
        _set_test(self._outer_test)

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        error = call.excinfo.value
        if type(error).__name__ == "CollectError":
            error = error.__cause__ or error.__context__ or error
        record_error(error, self._name(node.nodeid))


def _watch_pytest(config: Any) -> None:
    observe(config.PytestPluginManager, "__init__", lambda manager: manager.register(_PytestPlugin()))
    observe(config.ConftestImportFailure, "__init__", lambda *_: record_error(sys.exc_info()[1]))


def _watch_assertion_rewriting(rewrite: Any) -> None:
    """pytest compiles test modules itself, and keeps a cache that plain runs share."""
    read_cache, write_cache, rewrite_asserts = rewrite._read_pyc, rewrite._write_pyc, rewrite.rewrite_asserts
    uncached = set()

    def recording_read_cache(source: Any, cache: Any, *rest: Any) -> Any:
        file = str(source)
        if not places.site_folder(file):
            loading.record_module(_module_name(file), file)
        if log.lines and places.project_path(file):
            uncached.add(str(cache))
            return None
        return read_cache(source, cache, *rest)

    def recording_write_cache(*arguments: Any) -> Any:
        return str(arguments[-1]) not in uncached and write_cache(*arguments)

    def recording_rewrite(tree: Any, source: bytes, file: Any = None, config: Any = None) -> None:
        path = log.lines and file and places.project_path(str(file))
        if not path:
            rewrite_asserts(tree, source, file, config)
            return
        from .instrument import instrument

        loading.instrumented_files.add(str(file))
        tables = instrument(tree, source, path, None, lambda: rewrite_asserts(tree, source, file, config))
        log.write("source", path, None, tables)

    rewrite._read_pyc, rewrite._write_pyc = recording_read_cache, recording_write_cache
    rewrite.rewrite_asserts = recording_rewrite


def _module_name(file: str) -> str:
    folder, name = os.path.split(os.path.splitext(file)[0])
    parts = [] if name == "__init__" else [name]
    while os.path.isfile(os.path.join(folder, "__init__.py")) and os.path.basename(folder):
        folder, name = os.path.split(folder)
        parts.insert(0, name)
    return ".".join(parts)


def _watch_unittest(result: Any) -> None:
    outer_tests: list[str | None] = []

    def start(_: Any, test: Any) -> None:
        outer_tests.append(log.test)
        _set_test(log.test or test.id())

    def stop(*_: Any) -> None:
        if outer_tests:
            _set_test(outer_tests.pop())

    def fail(_: Any, test: Any, *details: Any) -> None:
        if details and details[-1]:
            record_error(details[-1][1], log.test or test.id())

    observe(result.TestResult, "startTest", start)
    observe(result.TestResult, "stopTest", stop)
    for name in ("addError", "addFailure", "addSubTest"):
        observe(result.TestResult, name, fail)
