"""What every service stands on: the schema, jobs, events, blobs, settings and message types."""
