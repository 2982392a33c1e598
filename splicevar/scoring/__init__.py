"""Alleles, to edits of the genome, to lost and gained sites, to a score."""
