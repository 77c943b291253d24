"""The fault harness: real workers on real servers, broken at seeded moments. Run it with `python -m tests.faults`."""
