"""Downloads the packages in corpus.txt into jaxup's cache folder, once."""

import shutil
import sys
from pathlib import Path

from jaxup.runs import uv
from jaxup.runs.cache import cache_folder


def installed(name, *arguments):
    """A folder with these packages in it, which is whole if it exists."""
    folder = Path(cache_folder()) / "benchmarks" / name
    if not folder.exists():
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        uv.run(
            "pip", "install", "--python", sys.executable, "--link-mode=copy", "--target", partial, *arguments
        )
        partial.rename(folder)
    return folder


def corpus():
    return installed("corpus", "--no-deps", "-r", Path(__file__).with_name("corpus.txt").resolve())
