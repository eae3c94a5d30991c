"""Exported quiz logs in, rates and tests out."""
