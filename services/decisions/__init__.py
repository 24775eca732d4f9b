"""Decisions: turns reviews into a ranking, and accepts papers up to a cap."""
