"""Turns an upload's files into one batch of records: what each file is, and who reads it."""
