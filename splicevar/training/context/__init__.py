"""Training the context model."""
