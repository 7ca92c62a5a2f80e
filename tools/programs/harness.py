"""What a generated `main.py` imports. Like the runner, it is loaded in a release's environment."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

from tools.proofs.runner import described


class ReachedError(Exception):
    """The code under test reached a `Trap`."""


class Trap:
    """Stands in for a patched function or module, and tells how it was reached."""

    def __call__(self, *given: object, **options: object) -> NoReturn:
        raise ReachedError(len(given), sorted(options))

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("_") else ReachedError(name)


def show(run: Callable[[], object]) -> None:
    try:
        print(described(run()))
    except ReachedError as error:
        print("reached the patch with", error.args)
