"""Prepared references: making, finding and opening them."""
