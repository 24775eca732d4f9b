"""From an upload's files to one batch of records: what each file is, and which reader takes it."""
