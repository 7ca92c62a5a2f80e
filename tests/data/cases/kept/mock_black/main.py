from unittest import mock

import lib


@mock.patch.object(
    lib,
    "tree_map",
    return_value="mocked",
)
def test(m):
    print(lib.f())


test()
