"""A venue on OpenReview, through openreview-py."""
