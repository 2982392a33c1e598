"""Training the exon classifier."""
