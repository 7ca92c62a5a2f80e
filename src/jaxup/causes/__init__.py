"""Compare an old side's run with a new side's, and find the cause of each failure and difference.

    before, after = runner.run(old_side), runner.run(new_side)    # See `jaxup.runs.sides`.
    compared = compare_sides(runner, before, after)
    causes = find_causes(runner, compared)                        # `search=False` makes no further run.

`compared.symptoms` is empty if nothing differs but for `compared.settings`, the old defaults.
`causes.report` lays causes out for a document.
"""

from jaxup.causes.cause import Cause
from jaxup.causes.finder import causes_of_settings, find_causes
from jaxup.causes.side_comparison import SideComparison, compare_sides

__all__ = ["Cause", "SideComparison", "causes_of_settings", "compare_sides", "find_causes"]
