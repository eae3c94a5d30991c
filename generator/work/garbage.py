"""Keeping Python's collector off the libraries and the corpus, which live as long as a process."""

import atexit
import gc


def collect_seldom() -> None:
    """Each full collection walks all of torch, and so would the one on the way out."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
