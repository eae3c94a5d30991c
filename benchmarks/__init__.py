"""Measurements of speed, size and quality. Run one as `python -m benchmarks.NAME`."""
