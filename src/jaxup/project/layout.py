"""Which file an import leads to."""

from __future__ import annotations

import os
from functools import cache

_ROOT_MARKERS = frozenset({"pyproject.toml", "setup.py", "setup.cfg", ".git"})
_PACKAGE_FILE = "__init__.py"


class Layout:
    """Paths are absolute. A package stands for its `__init__.py`, or for its folder if it has none."""

    def __init__(self) -> None:
        self.listing = cache(self._list)
        self.find = cache(self._find)
        self.submodule = cache(self._submodule)
        self._descend_from = cache(self._absolute)
        self.search_path = cache(self._search_path)
        self.own_packages = cache(self._own_packages)

    @staticmethod
    def _list(folder: str) -> frozenset[str]:
        try:
            return frozenset(os.listdir(folder))
        except OSError:
            return frozenset()

    def root(self, folder: str) -> str | None:
        """The nearest folder at or above this one that looks like a project's."""
        return next((above for above in _upwards(folder) if self.listing(above) & _ROOT_MARKERS), None)

    def _search_path(self, folder: str) -> tuple[str, ...]:
        """Where absolute imports may start, nearest first: any folder above that isn't a package."""
        root = self.root(folder)
        found = []
        for above in _upwards(folder):
            if _PACKAGE_FILE not in self.listing(above):
                found.append(above)
                if root and len(above) <= len(root):
                    break
        return (*found, os.path.join(root, "src")) if root else tuple(found)

    def _own_packages(self, folder: str) -> frozenset[str]:
        """The top-level package that holds the folder, and those of the project around it."""
        top = [os.path.basename(above) for above in _upwards(folder) if _PACKAGE_FILE in self.listing(above)]
        names = set(top[-1:])
        root = self.root(folder)
        if root and not self.listing(root).isdisjoint(("pyproject.toml", "setup.py")):
            # A library's tests and docs sit beside its package, in a repository of the same name.
            name = os.path.basename(root).lower()
            for parent in (root, os.path.join(root, "src")):
                names.update(
                    package
                    for package in self.listing(parent)
                    if package in name and _PACKAGE_FILE in self.listing(os.path.join(parent, package))
                )
        return frozenset(names)

    def _find(self, folder: str, module: str) -> str | None:
        """The file that `module` names for a file in this folder."""
        name = module.lstrip(".")
        if name != module:
            for _ in range(len(module) - len(name) - 1):
                folder = os.path.dirname(folder)
            return self._descend(self._package(folder), name.split(".") if name else [])
        return self._descend_from(self.search_path(folder), module)

    def _absolute(self, search_path: tuple[str, ...], module: str) -> str | None:
        parts = module.split(".")
        for start in search_path:
            if (top := self._member(start, parts[0])) and (found := self._descend(top, parts[1:])):
                return found
        return None

    def _descend(self, path: str | None, parts: list[str]) -> str | None:
        for part in parts:
            path = path and self.submodule(path, part)
        return path

    def _submodule(self, package: str, name: str) -> str | None:
        if package.endswith(_PACKAGE_FILE):
            return self._member(package[: -len(_PACKAGE_FILE) - 1], name)
        return None if package.endswith(".py") else self._member(package, name)

    def _member(self, folder: str, name: str) -> str | None:
        listing = self.listing(folder)
        package = self._package(os.path.join(folder, name)) if name in listing else None
        if f"{name}.py" in listing and not (package and package.endswith(_PACKAGE_FILE)):
            return os.path.join(folder, f"{name}.py")
        return package

    def _package(self, folder: str) -> str:
        return os.path.join(folder, _PACKAGE_FILE) if _PACKAGE_FILE in self.listing(folder) else folder


def _upwards(folder: str) -> list[str]:
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders
