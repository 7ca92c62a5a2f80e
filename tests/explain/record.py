"""Records what each broken case prints on its first broken release and on the newest.

Run `python tests/explain/record.py [CASE...]` after adding a case or a release.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from jaxup.runs.environments import environment

DATA = Path(__file__).parents[1] / "data"
RECORDED = DATA / "explain" / "tracebacks.json"
NEWEST = {"jax": "0.12.2", "flax": "0.12.12", "scipy": "1.13.1", "numpy": "2.0.2", "jaxlib": "0.4.23"}
HELD_FLAX = {"dependency_old_flax_new_jax": "0.7.0", "dependency_newest_nnx_newest_jax": "0.12.12"}

# Forking after `import jax` saves that import for each case.
RUNNER = """
import os, sys
if len(sys.argv) > 2:
    import jax
for path in sys.argv[1:]:
    print("\\0", end="", file=sys.stderr, flush=True)
    if not os.fork():
        try:
            exec(compile(open(path).read(), path, "exec"), {"__name__": "__main__"})
        except Exception as error:
            own = error.__traceback__.tb_next
            sys.__excepthook__(type(error), error.with_traceback(own), own)
        sys.stderr.flush()
        os._exit(0)
    os.wait()
"""


def python_for(case, release):
    library, jax = case["library"], case.get("jax_old" if release == case["breaks_on"] else "jax_new")
    if flax := HELD_FLAX.get(case["name"]):
        return environment("flax", flax, jax=release, overrides=[f"jax=={release}"]).python
    if case["kind"] == "version-mismatch":
        wanted = [f"{library}=={release}"]
        if library == "jaxlib":
            return environment("jax", jax, python="<3.12", overrides=wanted).python
        return environment("jax", jax, contemporaries=(), requirements=wanted, force_release=True).python
    if case["kind"] == "dropped-transitive-dependency":
        return environment("jax", release, contemporaries=()).python
    is_newest_flax = library == "flax" and release == NEWEST["flax"]
    return environment(library, release, jax="0.12.1" if is_newest_flax else None).python


def neutral(text):
    text = re.sub(r"/[^\s\"'(]*/(lib/python3\.\d+/)", r"/venv/\1", text)
    return text.replace(str(DATA / "cases" / "broken"), "/app")


def main(chosen):
    recorded = json.loads(RECORDED.read_bytes()) if chosen else {}
    batches = defaultdict(list)
    for case in json.loads((DATA / "cases" / "cases.json").read_bytes()):
        if not chosen or case["name"] in chosen:
            for when, release in ("first", case["breaks_on"]), ("newest", NEWEST[case["library"]]):
                batches[python_for(case, release)].append((case["name"], when))
    for python, runs in batches.items():
        paths = [DATA / "cases" / "broken" / f"{name}.py" for name, _ in runs]
        done = subprocess.run([python, "-c", RUNNER, *paths], capture_output=True, text=True, check=True)
        for (name, when), text in zip(runs, done.stderr.split("\0")[1:], strict=True):
            recorded.setdefault(name, {})[when] = neutral(text).splitlines()
    RECORDED.write_text(json.dumps(recorded, indent=1, sort_keys=True) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
