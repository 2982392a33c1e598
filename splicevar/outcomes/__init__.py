"""What becomes of the RNA and the protein."""
