"""Settings that keep a long process from wasting time or memory."""

import atexit
import gc
import os


def collect_seldom() -> None:
    """Put off garbage collection, which walks every loaded note, and skip it at exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def use_one_thread() -> None:
    """Limit the numerical libraries that load after this call, here or in a worker, to one thread.

    The processes fill the cores already, and a fixed thread count keeps sampling repeatable.
    """
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"


def keep_few_kernels() -> None:
    """Stop torch from keeping a kernel for every length of piece. Call it before torch runs."""
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8")
