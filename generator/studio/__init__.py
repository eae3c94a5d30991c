"""The studio's Python side, which runs in the visitor's browser. It keeps no state of its own."""
