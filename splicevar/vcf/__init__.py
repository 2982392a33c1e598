"""Text and BCF records behind one interface. Knows nothing of genomes or models."""
