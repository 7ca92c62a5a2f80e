import pytest
from running import NEWEST

from jaxup import api
from tools.programs.running import write_project


@pytest.fixture
def fix_project(tmp_path):
    """Fixes a project, and gives the new text of its first file."""

    def fix(files, target=NEWEST, **options):
        write_project(tmp_path, {"pyproject.toml": "", **files})
        report = api.fix(tmp_path, target=target, select=["ALL"], **options)
        assert not report.skipped
        return (tmp_path / next(iter(files))).read_text()

    return fix
