"""Writing spreadsheets and zips, and reading files from a disk."""
