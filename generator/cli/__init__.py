"""Arguments in, messages out: the only part of Fermata that prints."""
