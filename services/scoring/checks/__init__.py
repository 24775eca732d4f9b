"""The checks of submissions' texts. Each has a function `find`, which takes `Submissions`."""
