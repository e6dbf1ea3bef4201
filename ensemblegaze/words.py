"""Names, counts and lists, as a sentence has them."""

from collections.abc import Sequence

import numpy as np

PLURALS = {"stimulus": "stimuli", "patch": "patches"}


def plain(name: object) -> str:
    """A column's name or a level, as prose has it.

    >>> plain("probe_type"), plain(2.0), plain(True)
    ('probe type', '2', 'yes')
    """
    if isinstance(name, bool | np.bool_):
        return "yes" if name else "no"
    return f"{name:.10g}" if isinstance(name, float) else str(name).replace("_", " ")


def plural(thing: str) -> str:
    return PLURALS.get(thing, f"{thing}s")


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing if count == 1 else plural(thing)}"


def capital(text: str) -> str:
    """Unlike ``str.capitalize``, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def listed(things: Sequence[str]) -> str:
    """``a, b and c``."""
    return " and ".join(filter(None, [", ".join(things[:-1]), things[-1]]))
