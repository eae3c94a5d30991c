"""Settings that keep a long process from wasting time or space on its memory."""

import atexit
import gc
import os


def collect_seldom() -> None:
    """Each full collection walks all of torch, and so would the one on the way out."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def keep_few_kernels() -> None:
    """For work on whole pieces, before torch runs: it would keep a kernel for every length."""
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8")
