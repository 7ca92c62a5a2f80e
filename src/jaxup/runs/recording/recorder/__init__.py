"""The part of recording that runs inside the user's processes, as the package `_jaxup_recorder`.

It runs on Python 3.8 and later. It imports only the standard library, and its own modules by relative name.
It uses JAX and NumPy only once the project has imported them.
"""
