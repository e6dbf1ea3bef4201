"""The peak memory of some work, in a process of its own."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context


def with_peak(work, *arguments):
    """The result of the work, and its process's peak memory as a table's cell."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_run, work, arguments).result()


def _run(work, arguments):
    result = work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # bytes on macOS, otherwise kB
    return result, f"{peak / (1e9 if sys.platform == 'darwin' else 1e6):.2f} GB"
