"""The one error that bad input raises, and the checks of settings that raise it."""

import os
import re
from collections.abc import Collection, Hashable, Iterable
from difflib import get_close_matches
from math import inf
from numbers import Integral, Real
from pathlib import Path
from typing import Any


class GazeError(ValueError):
    """The data or a setting does not allow what was asked. The message names the cause."""


def did_you_mean(name: object, known: Iterable[object]) -> str:
    """For the end of a message: the known name that is most like a wrong one, if any is close.

    >>> did_you_mean("Corect", ["age", "correct"]), did_you_mean("task", ["age"])
    (" Did you mean 'correct'?", '')
    >>> did_you_mean("s1", ["s01", "s41"])
    " Did you mean 's01'?"
    """
    spellings = {str(one).casefold(): str(one) for one in known if one != name}
    alike = [one for one in spellings if _loosely(one) == _loosely(name)]
    nearest = alike or get_close_matches(str(name).casefold(), spellings, n=1)
    return f" Did you mean {spellings[nearest[0]]!r}?" if nearest else ""


def _loosely(name: object) -> str:
    """Without the letter case, or the zeros that pad a number."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", str(name).casefold())


def looked_in(path: Path) -> str:
    """For the end of a message about a path that leads nowhere: where a relative one led."""
    return "" if path.is_absolute() or os.path.lexists(path) else f" Looked in {Path.cwd()}."


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if not isinstance(value, Hashable) or value not in list(choices):
        raise GazeError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_count(name: str, value: object, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise GazeError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def check_number(name: str, value: object, least: float, most: float) -> None:
    if isinstance(value, bool) or not (isinstance(value, Real) and least <= float(value) <= most):
        span = f"{least:g} or more" if most == inf else f"from {least:g} to {most:g}"
        raise GazeError(f"{name} must be a number, {span}, not {value!r}.")


def as_counts(name: str, counts: int | Iterable[int]) -> tuple[int, ...]:
    """One whole number or several, checked and sorted."""
    values: list[Any] = list(counts) if isinstance(counts, Iterable) else [counts]
    for value in values or [None]:
        check_count(name, value)
    return tuple(sorted(set(map(int, values))))
