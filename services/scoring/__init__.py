"""Scoring: how well each reviewer's archive matches each paper."""
