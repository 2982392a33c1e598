"""Explanations, pictures and pages."""
