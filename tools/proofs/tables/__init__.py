"""One module for each kind of table, with a function `claims()`. They are found by listing this folder."""
