"""Telling a student whether an answer is right."""

from collections.abc import Iterable, Mapping, Set
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

RIGHT, WRONG, UNANSWERED = "Right.", "Not yet.", "Not answered yet."
COLLECTIONS = (list, tuple, np.ndarray, pd.Index, pd.Series, pd.DataFrame)


def check(answer: Any, expected: Any, hint: str = "", also: Iterable[Any] = ()) -> None:
    """Say whether an exercise's answer is right. Nothing is raised, so the cells below still run.

    Parameters
    ----------
    answer
        The student's. ``...`` means not answered yet.
    expected, also
        The right answer, and any others that are right too. Whole numbers must be equal, and other
        numbers within 1%, or rounded to two digits. Sets, dicts and pandas objects may come in any
        order.
    hint
        Shown after a wrong answer.

    Examples
    --------
    >>> check(0.333, 1 / 3)
    Right.
    >>> check(1000, 1003, "Count the stimuli.")
    Not yet. Count the stimuli.
    >>> check(75, 0.75, "Count the methods.")
    Not yet. That is right as a percentage. Give it as a share, from 0 to 1.
    """
    if answer is ...:
        print(UNANSWERED)
        return
    accepted = [expected, *also]
    if _is_right(answer, accepted):
        print(RIGHT)
    else:
        print(f"{WRONG} {_advice(answer, accepted, hint)}".strip())


def _is_right(answer: Any, accepted: list[Any]) -> bool:
    try:
        return any(_agree(answer, expected) for expected in accepted)
    except (TypeError, ValueError, KeyError):  # an answer of another kind altogether
        return False


def _advice(answer: Any, accepted: list[Any], hint: str) -> str:
    """What is amiss with the answer's form, and the hint unless the form is all that is."""
    expected = accepted[0]
    if not isinstance(expected, str | Real):
        return hint
    if isinstance(answer, COLLECTIONS):
        return _unwrapping(answer, accepted, hint)
    if isinstance(expected, str):
        return hint if isinstance(answer, str) else f"Give the answer as text, in quotes. {hint}"
    if isinstance(answer, str):
        number = pd.to_numeric(answer.strip(" %").replace(",", "."), errors="coerce")
        rest = "" if _is_right(number, accepted) else _advice(number, accepted, hint)
        return f"That is text. Give a number, without quotes. {rest}"
    if isinstance(answer, Real) and 0 < float(expected) <= 1 and _is_right(answer / 100, accepted):
        return "That is right as a percentage. Give it as a share, from 0 to 1."
    return hint


def _unwrapping(answer: Any, accepted: list[Any], hint: str) -> str:
    kind = type(answer).__name__
    values = answer if isinstance(answer, list | tuple) else np.ravel(answer)
    if len(values) != 1:
        return f"Your {kind} holds {len(values):,} values, and the answer is one. {hint}"
    right, labelled = _is_right(values[0], accepted), isinstance(answer, pd.Series | pd.DataFrame)
    if labelled and not right and _is_right(str(answer.index[0]), accepted):
        return f"The answer is the label in your {kind}. Take it out with .index[0]."
    way = {pd.Series: ".item()", np.ndarray: ".item()", pd.DataFrame: ".squeeze()"}
    advice = f"Your {kind} holds one value. Take it out with {way.get(type(answer), '[0]')}."
    return f"{advice} {'It is the right one.' if right else hint}"


def _agree(answer: Any, expected: Any) -> bool:
    if isinstance(expected, str):
        return isinstance(answer, str) and answer.strip().casefold() == expected.strip().casefold()
    if isinstance(expected, Set):
        return not isinstance(answer, str) and set(answer) == expected
    if isinstance(expected, pd.DataFrame) and isinstance(answer, pd.DataFrame):
        return _agree(dict(answer.items()), dict(expected.items()))
    if isinstance(expected, pd.Series) and not expected.index.is_unique:
        return _agree(list(answer), list(expected))
    if isinstance(expected, Mapping | pd.Series) and isinstance(answer, Mapping | pd.Series):
        same_keys = len(answer) == len(expected) and set(answer.keys()) == set(expected.keys())
        return same_keys and all(_agree(answer[key], value) for key, value in expected.items())
    if isinstance(expected, COLLECTIONS):
        ours, theirs = _items(answer), _items(expected)
        return len(ours) == len(theirs) and all(map(_agree, ours, theirs))
    if np.ndim(answer) or isinstance(answer, str):
        return False
    if isinstance(expected, float | np.floating):
        near = np.isclose(answer, expected, rtol=0.01, atol=1e-9, equal_nan=True)
        return bool(near or answer == float(f"{expected:.2g}"))
    if isinstance(expected, int | np.integer):
        return bool(np.isclose(answer, expected, rtol=0, atol=1e-9))
    return bool(answer == expected)


def _items(values: Any) -> list[Any]:
    if isinstance(values, str | Set | Mapping):
        raise TypeError("not a sequence")
    return list(values.to_numpy() if isinstance(values, pd.DataFrame) else values)
