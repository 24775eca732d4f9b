"""Extracts the title, abstract and body of a PDF."""
