"""`make papers` and `make bench`, which write the tables of docs/results.md and docs/performance.md."""
