"""Checking a student's answer with a check that their copy of the notebook does not show."""

from collections.abc import Mapping
from typing import Any

from ...errors import GazeError
from .exercises import UNANSWERED, check
from .parameters import answers


def mark(notebook: str, answer: str, variables: Mapping[str, Any]) -> None:
    """Check an answer in a student's copy of a notebook, without showing the solution.

    Parameters
    ----------
    notebook, answer
        The name of the package's notebook, and of the variable that holds the answer.
    variables
        The student's ``globals()``. None of them is changed.
    """
    if variables.get(answer, ...) is ...:
        print(UNANSWERED)
        return
    from ..notebook_files import choose, exercises_of, read  # nbformat is slow to import

    for solution, checking in exercises_of(read(choose([notebook])[0])):
        if answer in answers(solution.source):
            exec(checking.source, {**variables, "check": check})
            return
    raise GazeError(f"{notebook} has no exercise on {answer!r}. Make a new copy of the workshop.")
