"""Which proofs to run when there is no time for all."""

from __future__ import annotations

import io
import os
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from jaxup.errors import JaxupError
from tools.proofs import fingerprint
from tools.proofs.planning import Proof, Release

_ROOT = Path(__file__).parents[2]


def fingerprints_at(revision: str) -> set[str]:
    """The fingerprints of the claims in a git revision; none if its claims can't be listed."""
    command = ["git", "archive", "--format=zip", "--end-of-options", revision]
    try:
        archive = subprocess.run(command, cwd=_ROOT, capture_output=True)
    except OSError as error:
        raise JaxupError(f"cannot run git: {error.strerror}") from None
    if archive.returncode:
        raise JaxupError(f"cannot read {revision!r}: {archive.stderr.decode(errors='replace').strip()}")
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
        # The proofs were once inside the package.
        package = "tools" if Path(folder, "tools", "proofs").is_dir() else "jaxup"
        listing = subprocess.run(
            [sys.executable, fingerprint.__file__, f"{package}.proofs.claims"],
            env={**os.environ, "PYTHONPATH": os.pathsep.join([folder, os.path.join(folder, "src")])},
            capture_output=True,
        )
    return set(listing.stdout.decode().split())


def _needs(proof: Proof) -> frozenset[Release]:
    return frozenset(trial.release for trial in proof.trials if not trial.release.is_old)


def fitting(required: Sequence[Proof], others: Sequence[Proof], limit: int) -> list[Proof]:
    """The required proofs, and as many others as can run without installing more than `limit` releases."""
    releases = frozenset[Release]().union(*map(_needs, required))
    while True:
        wants = Counter(_needs(proof) - releases for proof in others)
        gains = {
            extra: sum(count for other, count in wants.items() if other and other <= extra) / len(extra)
            for extra in wants
            if extra and len(releases | extra) <= limit
        }
        if not gains:
            return [*required, *(proof for proof in others if _needs(proof) <= releases)]
        releases |= max(gains, key=gains.__getitem__)
