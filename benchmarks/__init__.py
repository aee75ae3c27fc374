"""Side-by-side timings. Run one on an idle machine with `python -m benchmarks.NAME`."""
