"""Parsers from a file's bytes to a `Score`, one for each format."""
