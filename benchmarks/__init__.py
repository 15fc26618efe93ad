"""Timings beside the peers. Run all with `make bench`, or one as `python -m benchmarks.X`."""
