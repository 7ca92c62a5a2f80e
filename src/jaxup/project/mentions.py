"""Versions that a project names without requiring them: in its README, its CI, or the URL of a wheel."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from jaxup.catalog import Library
from jaxup.project.declarations import place
from jaxup.project.evidence import Evidence
from jaxup.project.target_ranges import distributions_of
from jaxup.project.text import lenient_text, listing

_FILES = {
    "": r"(readme|install).*|tox\.ini|makefile|\.gitlab-ci\.yml|pyproject\.toml|.*requirements.*\.txt",
    os.path.join(".github", "workflows"): r".*\.ya?ml",
}
# As in `jax[cpu]==0.4.20`, `jaxlib-0.4.20-cp310-none-any.whl` and the tag `jax-v0.4.20`.
_VERSION = r"(?:\[[\w, -]*\])?(?: ?[=~>]= ?|=|-v?)(\d+\.\d+\.\d+)"


def mentioned_releases(library: Library, root: str) -> Iterator[Evidence]:
    pattern = re.compile(rf"(?<![\w-])(?:{'|'.join(distributions_of(library))}){_VERSION}")
    for folder, names in _FILES.items():
        for name in listing(os.path.join(root, folder)):
            path = os.path.join(root, folder, name)
            if re.fullmatch(names, name.lower()) and os.path.isfile(path):
                for number, line in enumerate(lenient_text(path).splitlines(), 1):
                    for version in pattern.findall(line.partition("#")[0]):
                        if version in library.releases:
                            yield Evidence(version, f"named in {place(path, number)}")
