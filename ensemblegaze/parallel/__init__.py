"""Compiled kernels, and the one way that work is spread over cores or a cluster."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import joblib

from .bars import progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """``numba.njit``, cached on disk and free of the GIL, so that `spread` runs it in threads."""
    import numba

    from . import _compiling  # noqa: F401

    if function is None:
        return lambda function: kernel(function, **options)
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # numba has no writable cache folder
        return numba.njit(function, **options)


def workers(default: int = -1) -> int:
    """The number that ``joblib.parallel_config`` sets, otherwise the `default` of every core."""
    return joblib.effective_n_jobs(joblib.parallel.get_active_backend()[1] or default)


def spread(
    work: Callable[[Item], Outcome], items: Sequence[Item], label: str, light: bool = False
) -> list[Outcome]:
    """Apply `work` to each item through joblib, in order, with a progress bar if it takes long.

    `light` work is mostly Python's own, so threads would only take turns. It gets one by default.
    """
    outcomes = map(work, items)
    if len(items) > 1 and (n_jobs := workers(1 if light else -1)) > 1:
        outcomes = joblib.Parallel(n_jobs, prefer="threads", return_as="generator")(
            map(joblib.delayed(work), items)
        )
    return list(progress(outcomes, label, len(items)))
