"""The command that generates, fixes and compares programs."""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from jaxup import catalog
from tools.programs.generator import generate
from tools.programs.running import compare, outputs, write_project

_RELEASES = ("0.4.13", "0.4.25", "0.4.38", "0.6.2", "0.8.2")
_PROGRAMS_IN_A_PROCESS = 500


def faults(release: str, seeds: range, folder: Path, counts: Counter[str]) -> list[str]:
    """A safe fix changes nothing on the release. If it leaves no finding, the newest release runs it too."""
    programs = [generate(seed, release) for seed in seeds]
    folders = [
        write_project(folder / f"{release}-{seed}", each.files)
        for seed, each in zip(seeds, programs, strict=True)
    ]
    comparisons = compare(release, folders, _PROGRAMS_IN_A_PROCESS)
    found = [f"{each.folder}: {each.report.skipped}" for each in comparisons if each.report.skipped]
    found += [
        f"{each.folder} printed\n{each.before}but after `fix`\n{each.after}"
        for each in comparisons
        if each.before != each.after and not each.was_broken
    ]
    whole = [
        each.fixed_folder
        for each, program in zip(comparisons, programs, strict=True)
        if each.report.fixed and not (each.report.findings or program.pries or "raises" in each.before)
    ]
    newest = catalog.library("jax").releases[-1]
    printed = outputs(newest, whole, _PROGRAMS_IN_A_PROCESS)
    found += [
        f"{each} has no finding, but on {newest} {text}"
        for each, text in zip(whole, printed, strict=True)
        if "raises" in text
    ]
    counts.update(
        {
            "programs": len(programs),
            "ran to their end": sum("raises" not in each.before for each in comparisons),
            "broken before `fix`, and not compared": sum(each.was_broken for each in comparisons),
            "changed by `fix`": sum(bool(each.report.fixed) for each in comparisons),
            "also run on the newest release": len(whole),
        }
    )
    return found


def main() -> int:
    parser = argparse.ArgumentParser("python -m tools.programs", description=sys.modules[__package__].__doc__)
    parser.add_argument("releases", nargs="*", default=_RELEASES, metavar="RELEASE", help="of JAX")
    parser.add_argument("--count", type=int, default=1000, help="programs for each release (default: 1000)")
    parser.add_argument("--seed", type=int, default=0, help="that of the first program")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the programs in this new folder")
    options = parser.parse_args()
    seeds, counts = range(options.seed, options.seed + options.count), Counter[str]()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        found = [fault for release in options.releases for fault in faults(release, seeds, folder, counts)]
    print(*found, ", ".join(f"{count} {what}" for what, count in counts.items()), sep="\n")
    print(f"{len(found)} faults")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
