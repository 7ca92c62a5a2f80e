import json
import os
import subprocess
import sys
from textwrap import dedent

import pytest


class Folder:
    def __init__(self, path, cache):
        self.path = path
        self.variables = {**os.environ, "JAXUP_CACHE_DIR": str(cache)}

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(dedent(text).lstrip("\n"))

    def contents(self):
        files = filter(os.path.isfile, self.path.rglob("*"))
        return {path.relative_to(self.path).as_posix(): path.read_text() for path in files}

    def run(self, *words):
        command = [sys.executable, "-m", "jaxup", "upgrade", *words]
        done = subprocess.run(command, cwd=self.path, env=self.variables, capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def upgrade(self, *words):
        """The exit status and the report. A fixed destination keeps the tests true as releases come out."""
        done = self.run("--output-format=json", "--to=jax==0.12.2", *words)
        assert done.stdout, done.stderr
        return done.returncode, json.loads(done.stdout)


@pytest.fixture
def project(tmp_path, tmp_path_factory):
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    (tmp_path / "old project").mkdir()
    return Folder(tmp_path / "old project", shared / "verify-cache")
