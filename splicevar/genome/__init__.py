"""Sequence, genes and their splice sites."""
