"""Matching: blends the sources of a pair's score, and assigns reviewers to papers."""
