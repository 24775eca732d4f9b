"""Speed, memory and quality. Run one as `python -m benchmarks.NAME`."""
