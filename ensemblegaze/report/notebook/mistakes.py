"""Mistakes in a notebook's parameters, found at its start and named by the parameter."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

from ...errors import GazeError, check_choice, check_count
from ...study import Study
from .parameters import READING_OPTIONS, assigned, column_names

NEARLY = 0.8  # alike: `image` is `images` misspelt, and `faces` is not `names`


@contextmanager
def blaming(first: str, *others: str) -> Iterator[None]:
    """Add to an error which parameter to edit: those that it mentions, or else any of these."""
    try:
        yield
    except GazeError as error:
        if "in the parameters cell" in str(error):
            raise
        named = [name for name in others if re.match(rf"{name}\b", str(error))]
        names = " or ".join(f"`{name}`" for name in named or [first, *others])
        raise GazeError(f"{error} Edit the parameter {names}.") from error


def misspelt_options(cell: str) -> Iterator[str]:
    """A sentence for each variable of the parameters `cell` that nearly names a reading option."""
    for name in assigned(cell):
        nearest = get_close_matches(name.lower(), READING_OPTIONS, n=1, cutoff=NEARLY)
        if nearest and name not in READING_OPTIONS:
            yield f"`{name}` has no effect on how the data is read. Did you mean `{nearest[0]}`?"


def check_parameter(study: Study, name: str, value: Any) -> None:
    """Check a parameter of the course by what its name means. One not named here is a count."""
    if name == "stimulus":
        study.check_id("stimulus", str(value))
    elif name == "by":
        from ...stats.factors import trial_columns

        for column in column_names(value):
            if column not in study.fixations:
                trial_columns(study, [column])
    elif name in ("faces", "hmm"):
        check_choice(name, value, (True, False, None))
    elif name == "k" and isinstance(value, list | tuple) and len(value) == 2:
        for count in value:
            check_count(name, count)
    else:
        check_count(name, value)
        items = study.stimuli if name == "k_stimuli" else study.viewers
        if name in ("k", "k_viewers", "k_stimuli") and value > len(items):
            raise GazeError(f"{name} is {value}, but there are only {len(items):,} to group.")
