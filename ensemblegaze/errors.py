"""The one error that bad input raises."""

from collections.abc import Collection
from numbers import Integral


class GazeError(ValueError):
    """The data or a setting does not allow what was asked. The message names the cause."""


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        raise GazeError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_count(name: str, value: object, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise GazeError(f"{name} must be a whole number of at least {least}, not {value!r}.")
