"""The timings of docs/speed.md: `python -m benchmarks.speed DATA TOOLS`."""
