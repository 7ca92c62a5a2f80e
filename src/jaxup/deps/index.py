"""Releases of a package on the user's index. Only wheels are taken, so nothing is built or run."""

from __future__ import annotations

import os
import re
import sys
from itertools import zip_longest

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from jaxup.deps.installed import Installed, Package
from jaxup.project.environment import Environment
from jaxup.runs import uv


class Index:
    def __init__(self, python: str, folder: str) -> None:
        """Wheels for this version of Python are unpacked under `folder`."""
        self._options = "--no-deps", "--no-build", f"--python={sys.executable}", f"--python-version={python}"
        self._folder = folder

    def pick(self, name: str, specifier: str, *, highest: bool) -> str | None:
        """The highest or the lowest final release that the specifier admits."""
        options = "--no-header", "--no-annotate", f"--resolution={'highest' if highest else 'lowest'}"
        command = "pip", "compile", "-", "--prerelease=disallow", *options, *self._options
        try:
            pins = uv.run(*command, stdin=name + specifier, in_project=True)
        except uv.Unsatisfiable as error:
            # uv takes an index that it may not ask for one that holds nothing.
            if re.search(r"network (?:was |is )?disabled|Unauthorized|Forbidden", str(error)):
                raise
            return None
        # An override in the project's settings may hold the package elsewhere.
        return next((pin for pin in re.findall(r"==(\S+)", pins) if pin in SpecifierSet(specifier)), None)

    def between(self, name: str, one: str, other: str) -> str | None:
        """A release about halfway between two. uv lists no releases, and a package may have hundreds."""
        low, high = sorted(map(Version, (one, other)))
        pivot: list[int] = []
        for below, above in zip_longest(low.release, high.release, fillvalue=0):
            pivot.append((below + above + 1) // 2)
            if below != above:
                break
        inside, middle = f">{low.public},<{high.public}", ".".join(map(str, pivot))
        return self.pick(name, f"{inside},>={middle}", highest=False) or self.pick(name, inside, highest=True)

    def unpack(self, name: str, version: str) -> Package:
        folder = os.path.join(self._folder, f"{name}-{version}")
        if not os.path.exists(folder):
            command = "pip", "install", "--no-compile-bytecode", "--target", folder, *self._options
            uv.run(*command, f"{name}=={version}", in_project=True)
        return Installed(Environment(folder, (folder,))).packages[name]
