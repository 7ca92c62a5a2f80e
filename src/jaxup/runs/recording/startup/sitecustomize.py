"""Python imports this as it starts. It loads the recorder, then the `sitecustomize` that it hides."""

import importlib.util
import os
import sys


def _start() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    if sys.version_info >= (3, 8) and "_jaxup_recorder" not in sys.modules:
        package = os.path.join(os.path.dirname(here), "recorder", "__init__.py")
        spec = importlib.util.spec_from_file_location("_jaxup_recorder", package)
        assert spec and spec.loader
        sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])
        importlib.import_module("_jaxup_recorder.start").start()
    this = sys.modules.pop("sitecustomize")
    try:
        importlib.import_module("sitecustomize")
    except ModuleNotFoundError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


_start()
