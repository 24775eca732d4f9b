"""Pulls a conference folder from a live HotCRP or OpenReview site, and pushes results back."""
