"""Which names and members of a file can matter, judged from its text and the catalog.

Each filter here only saves time: it passes on at least what the rules would report without it.
"""
