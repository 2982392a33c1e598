"""Training the donor and acceptor models."""
