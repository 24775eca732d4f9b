"""Readers of file formats: zips, tables, bibliographies, JSON and score matrices."""
