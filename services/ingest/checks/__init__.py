"""The checks of submissions' PDFs and authors.

Each module that `CHECKS` names has a function `find`, which takes a `Submissions` and does no I/O.
"""
