"""Architectures, the weights format, and the engines that run them."""
