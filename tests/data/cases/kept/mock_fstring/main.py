from unittest import mock

import lib

M = "lib"
with mock.patch(f"{M}.tree_map", return_value="mocked"):
    print(lib.f())
