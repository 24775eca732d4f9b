"""Pulls from and pushes to a HotCRP site, through its API."""
