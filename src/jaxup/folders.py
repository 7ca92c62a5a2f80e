"""Where jaxup keeps its own files."""

from __future__ import annotations

import os


def cache_folder() -> str:
    if chosen := os.environ.get("JAXUP_CACHE_DIR"):
        return os.path.abspath(chosen)
    import platformdirs

    return platformdirs.user_cache_dir("jaxup")
