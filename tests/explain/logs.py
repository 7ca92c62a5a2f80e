"""Recorded tracebacks, and running `explain` on text."""

import io
import json
from pathlib import Path

from jaxup.explain.log import explain_log
from jaxup.explain.log_report import log_json

DATA = Path(__file__).parents[1] / "data"
LAYOUTS = DATA / "explain" / "layouts"
TRACEBACKS = json.loads((DATA / "explain" / "tracebacks.json").read_bytes())


def explained(log):
    return log_json(explain_log(io.BytesIO(log if isinstance(log, bytes) else log.encode())))


def only_cause(log):
    (cause,) = explained(log)["causes"]
    return cause


def traceback(error, source="run()", path="/app/train.py"):
    return f'Traceback (most recent call last):\n  File "{path}", line 7, in main\n    {source}\n{error}\n'


def recorded(case, when="newest"):
    return "\n".join(TRACEBACKS[case][when]) + "\n"
