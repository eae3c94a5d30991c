"""Sampling four voices from a model under the rules of part-writing. Start at `smc`."""
