"""Pulls from and pushes to an OpenReview venue, through openreview-py."""
