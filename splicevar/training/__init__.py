"""Data sets, fitting and metrics."""
