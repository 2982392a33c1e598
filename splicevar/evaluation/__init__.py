"""How good the scores and the models are."""
