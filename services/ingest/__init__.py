"""Ingest: reads conference folders and PDFs, and writes the files that platforms import."""
