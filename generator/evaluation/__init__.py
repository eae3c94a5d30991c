"""Pure functions from pieces to figures."""
