"""Tries imports, and writes what went wrong as JSON. It runs under the project's Python, without jaxup."""

from __future__ import annotations

import importlib
import json
import sys
import traceback
import types


def _load(module: str, member: str | None) -> None:
    value = importlib.import_module(module)
    if member and member != "*":
        try:
            value = getattr(value, member)
        except AttributeError:
            value = importlib.import_module(f"{module}.{member}")
    if isinstance(value, types.ModuleType):
        dir(value)  # A lazy module, such as TensorFlow Probability's, loads only now.


def _describe(error: BaseException) -> dict[str, object]:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    owner = getattr(error, "obj", None)
    lacking = error.name if isinstance(error, ImportError) else getattr(owner, "__name__", None)
    return {
        "error": f"{type(error).__name__}: {error}".strip().splitlines()[0],
        "files": [frame.f_code.co_filename for frame in frames],
        "module": lacking if isinstance(lacking, str) else "",
        "is_missing": isinstance(error, ModuleNotFoundError),
    }


def main() -> None:
    request, answer = sys.argv[1:]
    del sys.path[0], sys.argv[1:]
    with open(request, encoding="utf-8") as file:
        imports = json.load(file)
    with open(answer, "w", encoding="utf-8") as file:
        for module, member in imports:
            failure = None
            try:
                _load(module, member)
            except (Exception, SystemExit) as error:
                failure = _describe(error)
            # One line each, so that a crash shows which import it was.
            print(json.dumps(failure), file=file, flush=True)


if __name__ == "__main__":
    main()
