import pytest

from jaxup.report.check import Command
from jaxup.report.output import print_report

CHECK = Command("check")


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR", "GITHUB_WORKSPACE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")


@pytest.fixture
def printed(capsys):
    def run(report, output_format="full", command=CHECK, **options):
        print_report(report, output_format, command=command, **options)
        return capsys.readouterr()

    return run
