"""Real changes that look like rounding, or that are easy to miss."""

import pytest
from recording.recorded import places


@pytest.mark.parametrize(("rounding", "factor"), [(1e-3, 0), (5e-6, 0.9)])
def test_a_solver_whose_iterations_drift_is_still_blamed(compared, rounding, factor):
    result = compared(f"""
        import numpy as np, library
        def apply(x):
            return np.negative(x)
        library.solve(apply, np.linspace(1, 2, 50, dtype="float32"), {rounding}, {factor})
        """)
    assert places(result.differences) == [(4, "library.solve")]


def test_a_few_elements_of_a_large_array(compared):
    result = compared("""
        import numpy as np, library
        x = np.linspace(0.5, 1, 2**21, dtype="float32")
        library.rounded(x)
        library.with_element(x, 778, 0.5, 0.52)
        library.with_element(x[:100], 7, np.inf, np.nan)
        np.zeros(2**22 + 1, "int8")
        """)
    assert [one.line for one in result.differences] == [4, 5]
    assert result.differences[0].after.endswith("but other elements differ")
    assert result.differences[1].after.endswith("but its NaNs and infinities differ")
    assert result.gaps == ["Of an array with over four million elements, only some were compared."]


def test_a_table_that_a_library_writes(compared):
    result = compared("""
        import pathlib, library
        library.save("same.csv", "loss,0.50", "loss, 0.5")
        library.save(pathlib.Path("other.csv"), "loss,0.5", "loss,0.6")
        """)
    assert [(one.line, one.after) for one in result.differences] == [(3, "(in a file) loss,0.6")]


@pytest.mark.parametrize("is_used", [True, False])
def test_a_swallowed_error_is_listed_and_blamed_for_what_follows(compared, is_used):
    result = compared(f"""
        import numpy as np, library
        def double(x):
            return library.removed(x)
        x = np.ones(2)
        try:
            x = double(x)
        except TypeError:
            pass
        print(x.sum() if {is_used} else "done")
        """)
    blamed = [(3, "library.removed")]
    assert (places(result.differences), places(result.caught)) == ((blamed, []) if is_used else ([], blamed))
