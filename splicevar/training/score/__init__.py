"""Fitting the score to labelled variants."""
