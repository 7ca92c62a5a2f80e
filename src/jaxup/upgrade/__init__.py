"""`jaxup upgrade`: from an old project to a working, checked one on today's releases."""
