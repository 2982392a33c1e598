"""Alleles as people and files spell them, the edits that they make, and the sequences that result."""
