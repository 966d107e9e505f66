"""One module for each file format.

To add a format, write a module that declares a `Format` (see `declaration.py`), and list it in
`registry.py`. This file imports nothing, so that a child process loads only the format it reads.
"""
