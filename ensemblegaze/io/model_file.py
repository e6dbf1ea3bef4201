"""The envelope of a saved model: JSON that names its format and version."""

import json
import os
from pathlib import Path
from typing import Any

from ..errors import GazeError
from ..folders import write_whole

FORMAT, VERSION = "ensemblegaze-hmm", 1


def write_model_file(path: str | os.PathLike[str], content: dict[str, Any]) -> None:
    """Floats are written with the digits that bring them back exactly."""
    try:
        marked = {"format": FORMAT, "version": VERSION, **content}
        text = json.dumps(marked, allow_nan=False, default=_plain)
        write_whole(Path(path), text.encode())
    except (OSError, ValueError) as error:
        raise GazeError(f"The models cannot be written to {path}: {error}") from error


def read_model_file(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        content = json.loads(Path(path).read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise GazeError(f"{path} cannot be read as JSON: {error}") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise GazeError(f"{path} is not a file of HMMs saved by ensemblegaze.")
    if content.get("version") != VERSION:
        raise GazeError(
            f"{path} has version {content.get('version')!r}, and {VERSION} is read here."
        )
    return content


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise ValueError(f"{value!r} is not a number, a string or a truth value")
    return value.tolist()
