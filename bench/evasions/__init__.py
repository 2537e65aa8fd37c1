"""The benchmark of the evasions that adapt."""
