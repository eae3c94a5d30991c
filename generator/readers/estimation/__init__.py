"""Estimating what a file does not state: key, metre, phrase ends and beat."""
