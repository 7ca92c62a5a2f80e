"""`jaxup range`: the releases that the code supports, beside those that the project declares."""
