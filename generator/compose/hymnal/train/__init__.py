"""Training `hymnal` on a folder of hymns."""
