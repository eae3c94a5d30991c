"""The Bach corpus and users' files, read as pieces."""
