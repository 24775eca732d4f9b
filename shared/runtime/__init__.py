"""What makes a service run: its process, jobs, events, internal calls, logs and metrics."""
