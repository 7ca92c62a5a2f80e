"""Draws docs/upgrade.svg from what `jaxup upgrade` really prints for the example project."""

import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

ROOT = Path(__file__).resolve().parents[1]

WORDS = ["upgrade", "--", "python", "train.py"]

with tempfile.TemporaryDirectory() as scratch:
    output = subprocess.run(
        [sys.executable, "-m", "jaxup", *WORDS],
        cwd=shutil.copytree(ROOT / "examples" / "old_project", Path(scratch, "old_project")),
        env={**os.environ, "FORCE_COLOR": "1", "NO_COLOR": ""},
        capture_output=True,
        text=True,
        check=True,
    ).stdout
console = Console(record=True, width=108, file=io.StringIO(), force_terminal=True)
console.print(Text.from_ansi(f"$ jaxup {' '.join(WORDS)}\n{output}"))
# The picture uses the reader's own fonts, and fetches nothing.
picture = re.sub(r"\s*@font-face \{[^}]*\}", "", console.export_svg(title="jaxup", unique_id="jaxup"))
picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
(ROOT / "docs" / "upgrade.svg").write_text(re.sub(r"\s*<!--.*?-->", "", picture), encoding="utf-8")
