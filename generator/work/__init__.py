"""Sharing work among processes and runners, and knowing when it has been done already."""
