"""Comparing texts by their words: counts of stems, tf-idf vectors and shared runs."""
