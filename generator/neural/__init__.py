"""Encodings, networks, the training loop and weight files."""
