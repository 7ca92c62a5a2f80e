"""Pair the sites of two versions of a project's source."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from difflib import SequenceMatcher

from jaxup.runs.recording.model import CallSite

_Keyed = list[tuple[str, CallSite]]


def match_sites(before: Mapping[str, CallSite], after: Mapping[str, CallSite]) -> dict[str, str]:
    """The key of the old site for each new site that has one."""
    pairs = {key: key for key in after if key in before}
    old_files, new_files = _by_file(before, pairs), _by_file(after, pairs)
    for path, sites in new_files.items():
        old, new = _statements(old_files.get(path, [])), _statements(sites)
        for old_statement, new_statement in _match_statements(old, new):
            pairs[new_statement[0][0]] = old_statement[0][0]
            pairs.update(_match_inner(old_statement[1:], new_statement[1:]))
    return pairs


def _by_file(sites: Mapping[str, CallSite], paired: Mapping[str, str]) -> dict[str, _Keyed]:
    files = defaultdict(list)
    for key, site in sites.items():
        if key not in paired:
            files[site.place.path].append((key, site))
    return files


def _statements(sites: _Keyed) -> list[_Keyed]:
    """Each outermost site, followed by those within it."""
    groups: list[_Keyed] = []
    for key, site in sites:
        if site.outermost or not groups:
            groups.append([])
        groups[-1].append((key, site))
    return groups


def _match_statements(old: list[_Keyed], new: list[_Keyed]) -> Iterator[tuple[_Keyed, _Keyed]]:
    """Outermost sites stand for each other, so `f(x)` is compared with `g(f(x))` that replaces it."""
    likenesses: list[Callable[[CallSite], Hashable]] = [
        lambda site: (site.function, site.fingerprint),
        lambda site: (site.function, _last_name(site)),
    ]
    for old_index, new_index in _align([s[0][1] for s in old], [s[0][1] for s in new], likenesses):
        yield old[old_index], new[new_index]


def _match_inner(old: _Keyed, new: _Keyed) -> Iterator[tuple[str, str]]:
    likenesses: list[Callable[[CallSite], Hashable]] = [lambda site: site.fingerprint, _last_name]
    for old_index, new_index in _align([site for _, site in old], [site for _, site in new], likenesses):
        yield new[new_index][0], old[old_index][0]


def _align(
    old: list[CallSite], new: list[CallSite], likenesses: list[Callable[[CallSite], Hashable]]
) -> Iterator[tuple[int, int]]:
    """Pair by the first likeness, what lies between by the next, and at last by position if that is clear."""
    if not likenesses:
        if [site.function for site in old] == [site.function for site in new]:
            yield from enumerate(range(len(new)))
        return
    likeness, *weaker = likenesses
    matcher = SequenceMatcher(None, list(map(likeness, old)), list(map(likeness, new)), autojunk=False)
    for tag, old_start, old_end, start, end in matcher.get_opcodes():
        if tag == "equal":
            yield from zip(range(old_start, old_end), range(start, end), strict=True)
        elif tag == "replace":
            for old_index, index in _align(old[old_start:old_end], new[start:end], weaker):
                yield old_start + old_index, start + index


def _last_name(site: CallSite) -> str:
    return site.callee.rpartition(".")[2].removeprefix("tree_")
