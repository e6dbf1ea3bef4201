"""The envelope of a saved model: JSON that names its format and version."""

import json
import os
from pathlib import Path
from typing import Any

from ...errors import GazeError
from ...recipes import PAPER, ROBUST
from ..json_text import read_json
from .files import write_whole

FORMAT, VERSION = "ensemblegaze-hmm", 2


def write_model_file(path: str | os.PathLike[str], content: dict[str, Any]) -> None:
    """Floats are written with the digits that bring them back exactly."""
    try:
        marked = {"format": FORMAT, "version": VERSION, **content}
        text = json.dumps(marked, allow_nan=False, default=_plain)
        write_whole(Path(path).expanduser(), text.encode())
    except (OSError, ValueError) as error:
        raise GazeError(f"The models cannot be written to {path}: {error}") from error


def read_model_file(path: str | os.PathLike[str]) -> dict[str, Any]:
    content = read_json(Path(path).expanduser())
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise GazeError(f"{path} is not a file of HMMs saved by ensemblegaze.")
    if (version := content.get("version")) not in (1, VERSION):
        raise GazeError(f"{path} has version {version!r}, and 1 to {VERSION} are read here.")
    if version == 1 and isinstance(content.get("recipe"), dict):
        content["recipe"] = _from_version_1(content["recipe"])
    return content


def _from_version_1(old: dict[str, Any]) -> dict[str, Any]:
    """The recipe that makes the same choices. There, ``features`` made several at once.

    Nothing checked its fields either, so any other word stood for the second option.
    """
    effects = old.get("features") == "effects"
    new = (ROBUST if effects else PAPER).record() | old
    if old.get("weighting") != "none":
        new |= {"features": "effects", "weighting": "reliability"}
    else:
        new |= (
            {"features": "effects", "weighting": "equal"} if effects else {"features": "summaries"}
        )
    return new | {"ties": "order" if old.get("ties") == "order" else "content"}


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise ValueError(f"{value!r} is not a number, a string or a truth value")
    return value.tolist()
