"""Record what a project does as it runs, and compare two recordings.

Run any command with `recording_environment(options, os.environ)`, then call `read_recording(options.folder)`.
`recorder/` is the part that runs inside the user's processes.
"""

from jaxup.runs.recording.changed_lines import ChangedLines, changed_lines
from jaxup.runs.recording.comparison import compare
from jaxup.runs.recording.model import Deprecation, Place, Process, Receiver, Recording, UncaughtError
from jaxup.runs.recording.options import RecordingOptions, notebook_command, recording_environment
from jaxup.runs.recording.reading import read_recording
from jaxup.runs.recording.results import Comparison, Difference, Extent

__all__ = [
    "ChangedLines",
    "Comparison",
    "Deprecation",
    "Difference",
    "Extent",
    "Place",
    "Process",
    "Receiver",
    "Recording",
    "RecordingOptions",
    "UncaughtError",
    "changed_lines",
    "compare",
    "notebook_command",
    "read_recording",
    "recording_environment",
]
