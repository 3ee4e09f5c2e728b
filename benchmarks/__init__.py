"""Speed and accuracy against peers. Run one as `python -m benchmarks.NAME`; a missed target exits 1."""
