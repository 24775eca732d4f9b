"""A running HotCRP, through its API."""
