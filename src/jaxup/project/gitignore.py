"""Decide what git ignores, one folder at a time."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Sequence
from functools import cache
from typing import NamedTuple

from jaxup.project.git import TrackedFiles, git_folder
from jaxup.project.text import lenient_text

_WILDCARD = re.compile(r"\[.*\]|[*?\\]")


class IgnorePattern(NamedTuple):
    """One line of an ignore file."""

    literal: str
    """Text that every name it matches must hold. Most rules are dismissed on this, and never compiled."""
    pattern: str
    base: str
    ignores: bool
    folders_only: bool


def rules_above(directory: str) -> tuple[IgnorePattern, ...]:
    """The rules that an absolute folder inherits from its repository's root down to its parent."""
    folders = [directory]
    while not os.path.exists(os.path.join(folders[-1], ".git")):
        above = os.path.dirname(folders[-1])
        if above == folders[-1]:
            return ()
        folders.append(above)
    rules = repository_rules(folders[-1])
    for folder in reversed(folders[1:]):
        rules += folder_rules(folder)
    return rules


def repository_rules(root: str) -> tuple[IgnorePattern, ...]:
    git = git_folder(root)
    git = os.path.join(git, lenient_text(os.path.join(git, "commondir")).strip())
    return _read(os.path.join(git, "info", "exclude"), root)


def folder_rules(directory: str) -> tuple[IgnorePattern, ...]:
    return _read(os.path.join(directory, ".gitignore"), directory)


def rules_in(
    directory: str, names: Container[str], inherited: tuple[IgnorePattern, ...]
) -> tuple[IgnorePattern, ...]:
    """The rules for a folder that holds these names."""
    rules = repository_rules(directory) if ".git" in names else inherited
    return rules + folder_rules(directory) if ".gitignore" in names else rules


def unignored(
    rules: Sequence[IgnorePattern], entries: list[os.DirEntry[str]], tracked: TrackedFiles, only_tracked: bool
) -> list[tuple[os.DirEntry[str], bool]]:
    """Those of one folder's entries that count, each with whether it counts only because git tracks it.

    In a folder of which that is so, `only_tracked` is true, and nothing else counts.
    """
    names = "/".join(entry.name for entry in entries) if rules else ""
    near = [rule for rule in rules if rule.literal in names]
    found = []
    for entry in entries:
        ignored = only_tracked or (
            bool(near) and is_ignored(near, entry.path, entry.name, entry.is_dir(follow_symlinks=False))
        )
        if not ignored or tracked.has(entry.path):
            found.append((entry, ignored))
    return found


def is_ignored(rules: Sequence[IgnorePattern], path: str, name: str, is_folder: bool) -> bool:
    """Whether the last rule that matches this entry itself ignores it."""
    for rule in reversed(rules):
        if rule.literal in name and (is_folder or not rule.folders_only):
            regex = _compile(rule.pattern)
            match = regex and regex.search(path[len(rule.base) :].replace(os.sep, "/"))
            # pathspec captures a group where it matched only a folder above the entry.
            if match and match.lastgroup is None:
                return rule.ignores
    return False


def _read(path: str, directory: str) -> tuple[IgnorePattern, ...]:
    rules = []
    base = os.path.join(directory, "")
    for line in lenient_text(path).splitlines():
        line = line if line.endswith("\\ ") else line.rstrip(" ")
        pattern = line.removeprefix("!").removesuffix("/")
        if pattern and not line.startswith("#"):
            literal = max(_WILDCARD.split(pattern.rpartition("/")[2]), key=len)
            pattern = "\\" + pattern if pattern[0] in "!#" else pattern
            rules.append(IgnorePattern(literal, pattern, base, not line.startswith("!"), line.endswith("/")))
    return tuple(rules)


@cache
def _compile(pattern: str) -> re.Pattern[str] | None:
    from pathspec import GitIgnoreSpec

    try:
        compiled = GitIgnoreSpec.from_lines([pattern]).patterns
    except (ValueError, re.error):  # To git, a malformed pattern matches nothing.
        return None
    return next((each.regex for each in compiled), None)
