"""Runs projects inside a release's environment, which has no jaxup.

Reads a JSON list of batches of folders, and writes what each folder's `main.py` printed to the file that the
argument names. Each batch gets a fork of one process that has imported JAX.
"""

from __future__ import annotations

import contextlib
import io
import json
import multiprocessing
import os
import runpy
import sys
import warnings
from importlib import import_module, invalidate_caches
from pathlib import Path


def printed(folder: str) -> str:
    """With a last line for the error, if it raises."""
    os.chdir(folder)
    sys.path.insert(0, folder)
    invalidate_caches()
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            runpy.run_path("main.py", run_name="__main__")
        except Exception as error:
            print(f"raises {type(error).__name__}")
    sys.path.remove(folder)
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(folder + os.sep):
            del sys.modules[name]
    return output.getvalue()


def run_batch(folders: list[str]) -> list[str]:
    return [printed(folder) for folder in folders]


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.path.append(str(Path(__file__).parents[2]))
    warnings.simplefilter("ignore")
    import_module("jax")
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        batches = pool.map(run_batch, json.load(sys.stdin), chunksize=1)
    with open(sys.argv[1], "w", encoding="utf-8") as file:
        json.dump([output for batch in batches for output in batch], file)
