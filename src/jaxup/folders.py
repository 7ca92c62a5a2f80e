"""Where jaxup keeps its own files."""

from __future__ import annotations

import os

KEPT_SECONDS = 30 * 24 * 3600
"""What the cache holds is deleted once it has gone unused for this long."""


def cache_folder() -> str:
    if chosen := os.environ.get("JAXUP_CACHE_DIR"):
        return os.path.abspath(chosen)
    import platformdirs

    return platformdirs.user_cache_dir("jaxup")
