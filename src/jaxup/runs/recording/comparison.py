"""Find where two recordings part."""

from __future__ import annotations

from jaxup.runs.recording.model import Recording
from jaxup.runs.recording.results import Comparison


def compare(
    before: Recording, after: Recording, *, again: Recording | None = None, rtol: float | None = None
) -> Comparison:
    """Compare the calls and the printed output of two runs of one command.

    again: a second recording of the old side, which shows what is noise. Compare without it first, and
        make it only if the result's `needs_second_run` is set.
    rtol: the relative difference that still counts as rounding. By default it follows the dtype.
    """
    return Comparison(gaps=[*before.gaps, *after.gaps, "Calls are not recorded yet."])
