"""Tools for developing jaxup. They are not in the wheel."""
