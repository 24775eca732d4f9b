"""Stored jobs and runs as their owners see them: replies, files, plots and report.html."""
