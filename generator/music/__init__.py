"""Notes, keys, metres and the rules of part-writing. Imports no other part of Fermata."""
