"""What long work shows while it runs. ``TQDM_DISABLE=1`` turns it off."""

import sys
import threading
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

PATIENCE_S = 2  # shorter work needs no bar


def progress(items: Iterable[Any], label: str, total: int, **options: Any) -> tqdm:
    """A bar on one line. Work inside a worker's task shows none of its own."""
    if threading.current_thread() is not threading.main_thread():
        options["disable"] = True
    return _line(items, label, total, delay=PATIENCE_S, **options)


def status(text: str) -> tqdm:
    """A line of text that stays until it is closed."""
    return _line(desc=text, bar_format="{desc}")


def _line(*arguments: Any, **options: Any) -> tqdm:
    # Jupyter shows stderr as an error, on pink.
    stream = sys.stdout if type(sys.stdout).__module__.startswith("ipykernel") else sys.stderr
    return tqdm(*arguments, leave=False, file=stream, position=0, **options)
