"""Sharing work among processes and runners, and caching its results."""
