"""Generates small projects that use the catalog's entries, and runs each before and after `jaxup fix`.

A project takes an entry's example, and draws how the name is imported, the scope in which it is used, the
shape of the call, the names that compete with those that a fix may want, and what the other files do to it.
"""
