"""The planted-fault benchmark of docs/benchmarks.md."""
