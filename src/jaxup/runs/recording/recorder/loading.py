"""Watch what is imported, and have the project's modules and scripts run in instrumented form."""

from __future__ import annotations

import os
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType, ModuleType

from . import places
from .log import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_after_import: dict[str, Callable[[Any], None]] = {}
_held_code: dict[str, CodeType] = {}
instrumented_files: set[str] = set()


def after_import(name: str, hook: Callable[[Any], None]) -> None:
    """Call `hook` with a module as soon as something has imported it."""
    _after_import[name] = hook
    if name in sys.modules:
        hook(sys.modules[name])


def run_held_module(namespace: dict[str, Any]) -> None:
    name = namespace["__name__"]
    exec(_held_code.pop(name), namespace)
    try:
        _after_import[name](sys.modules[name])
    except (AttributeError, KeyError):
        log.write("gap", f"This release of {name.partition('.')[0]} could not be recorded in full.")


def record_module(name: str, file: str) -> None:
    is_installed_submodule = "." in name and places.site_folder(file)
    if not is_installed_submodule and not places.is_python_or_recorder(file):
        log.write("module", name, places.real_path(file))


def install() -> None:
    get_code = SourceFileLoader.get_code

    def recording_get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
        __tracebackhide__ = True
        file = str(self.path)
        record_module(fullname, file)
        if type(self).source_to_code is SourceFileLoader.source_to_code:
            code = _project_code(file) or get_code(self, fullname)
        else:
            code = _code_through_hook(self, file) or get_code(self, fullname)
        if code and fullname in _after_import:
            _held_code[fullname] = code
            return compile(f"__import__({__name__!r}).loading.run_held_module(globals())", "<jaxup>", "exec")
        return code

    SourceFileLoader.get_code = recording_get_code  # type: ignore[method-assign,assignment]
    after_import("jax.version", _record_jax)
    script = sys.argv[0] if getattr(sys, "argv", None) else ""
    if os.path.isfile(script):
        record_module("__main__", os.path.abspath(script))
        if log.lines and places.project_path(os.path.abspath(script)):
            sys.setprofile(_replace_script)
    if log.lines:
        _watch_run_path()


def _record_jax(version: ModuleType) -> None:
    folder = os.path.dirname(places.real_path(version.__file__ or ""))
    log.write("jax", version.__version__, os.path.join(folder, "__init__.py"))


def _project_code(file: str) -> CodeType | None:
    path = log.lines and places.project_path(os.path.abspath(file))
    if not path:
        return None
    from .instrument import instrumented_code

    instrumented_files.add(file)
    return instrumented_code(file, path)


def _code_through_hook(loader: Any, file: str) -> CodeType | None:
    """Instrument the tree that another import hook, such as jaxtyping's, is about to compile."""
    path = log.lines and places.project_path(os.path.abspath(file))
    namespace = getattr(loader.source_to_code, "__globals__", None)
    if not path or namespace is None:
        return None
    import ast

    from .instrument import instrument

    source = loader.get_data(file)

    def recording_compile(tree: Any, *rest: Any, **options: Any) -> Any:
        if isinstance(tree, ast.Module):
            instrumented_files.add(file)
            log.write("source", path, None, instrument(ast.fix_missing_locations(tree), source, path, None))
        return compile(tree, *rest, **options)

    namespace.setdefault("compile", recording_compile)
    try:
        code: CodeType = loader.source_to_code(source, file)
    finally:
        if namespace.get("compile") is recording_compile:
            del namespace["compile"]
    if file not in instrumented_files:
        log.write("gap", f"Modules that {type(loader).__name__} imports were not recorded.")
    return code


def _watch_run_path() -> None:
    import runpy

    read = runpy._get_code_from_file  # type: ignore[attr-defined]

    def recording_read(*arguments: Any) -> Any:
        found = read(*arguments)
        code = _project_code(os.fsdecode(arguments[-1]))
        if code is None:
            return found
        return (code, found[1]) if isinstance(found, tuple) else code

    runpy._get_code_from_file = recording_read  # type: ignore[attr-defined]


def _replace_script(frame: FrameType, event: str, _: object) -> None:
    """Python compiles a script with no hook. So as its first frame starts, run ours in its place and exit."""
    if event != "call" or frame.f_globals.get("__name__") != "__main__":
        return
    sys.setprofile(None)
    code = _project_code(frame.f_code.co_filename)
    if code:
        sys.call_tracing(_run_script, (code, frame.f_globals))


def _run_script(code: CodeType, namespace: dict[str, Any]) -> None:
    try:
        exec(code, namespace)
    except (SystemExit, KeyboardInterrupt):
        raise
    except BaseException as error:
        traceback = error.__traceback__
        while traceback and traceback.tb_frame.f_code is not code:
            traceback = traceback.tb_next
        sys.last_value = error.with_traceback(traceback or error.__traceback__)
        sys.excepthook(type(error), error, error.__traceback__)
        raise SystemExit(1) from None
    raise SystemExit
