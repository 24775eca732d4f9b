"""Classifies an upload's files, and reads them into one batch of records."""
