"""The exon classifier, and tables of its classes."""
