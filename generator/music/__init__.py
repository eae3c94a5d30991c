"""Notes, keys, metres and the rules of part-writing."""
