"""Notebook parameters. The command line imports this, so it imports nothing heavy."""

import ast
import re
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ...errors import GazeError

if TYPE_CHECKING:
    from ...study import Study

# What `ensemblegaze.load` takes, under the same names on the command line and in notebooks.
READING_OPTIONS = {
    "columns": "your names for our columns, as viewer=subject,stimulus=image",
    "time_unit": "the unit of onsets and durations, as ms, or onset=s,duration=ms",
    "size": "the stimulus's size in pixels, as 800x600",
    "screen": "the screen's size in pixels, as 1920x1080",
    "images": "the folder of the stimulus images",
    "offset": "the stimulus's top left on the screen, as 640,240, centre, its columns, "
    "or 'side: left=0,240; right=960,240'",
    "where": "the rows to keep, as 'block != practice and rt < 900'",
    "durations": "the shortest and longest fixation to keep in ms, as 50,2000",
    "origin": "of the positions: 'top left', or with y up, 'bottom left' or centre",
    "position_unit": "px, percent, fraction, or the pixels in one unit, such as a degree",
    "names": "ids and attributes from the names of files and folders, as '{stimulus}_{viewer}'",
    "trial_message": "the message that opens a trial in an .asc file, as 'show {stimulus}'",
    "encoding": "of text that is not Unicode or Windows-1252, as cp1251",
    "merge_ids": "take ids that differ only in spelling, as 1, 01 and 1.0, for one",
    "attributes": "a table about the viewers or the stimuli; give the option once for each",
}


def reading_options(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {name: parameters[name] for name in READING_OPTIONS if parameters.get(name) is not None}


def default_recipe(study: "Study") -> str:
    return "paper" if study.paper else "robust"


def column_names(by: str | Iterable[str] | None) -> list[str]:
    """The parameter `by` as a list. A name with a comma in it must come in a list.

    >>> column_names("age, phase"), column_names(["a,b"]), column_names(None)
    (['age', 'phase'], ['a,b'], [])
    """
    if isinstance(by, str):
        return [name.strip() for name in by.split(",") if name.strip()]
    return list(map(str, by)) if isinstance(by, Iterable) else [] if by is None else [str(by)]


def assigned(source: str) -> list[str]:
    """The names that a cell assigns."""
    names = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def answers(solution: str) -> list[str]:
    """The names that an exercise asks for: those that its solution assigns last."""
    last = ast.parse(solution).body[-1]
    if not isinstance(last, ast.Assign):
        raise ValueError(f"A solution must end by assigning the answer:\n{solution}")
    return assigned(f"{ast.unparse(last.targets[0])} = 0")


def accepted(source: str) -> list[str]:
    """A notebook's parameters, given its cell of them. With a data set come all its options."""
    names = assigned(source)
    return list(dict.fromkeys([*names, *READING_OPTIONS])) if "dataset" in names else names


def check_known(given: Iterable[str], known: Collection[str]) -> None:
    if unknown := [name for name in given if name not in known]:
        raise GazeError(
            f"Unknown notebook parameter {', '.join(map(repr, unknown))}. "
            f"The parameters are {', '.join(sorted(known))}."
        )


def file_name(text: str) -> str:
    """Any text as one harmless file name. Different texts keep different names.

    >>> file_name("05_k_curves"), file_name("../a"), file_name("李")
    ('05_k_curves', '%2E%2E%2Fa', '李')
    """
    return re.sub(r"[^\w-]", lambda found: "%" + found[0].encode().hex("%").upper(), text)
