"""JSON, and what is wrong with a file that is not quite JSON."""

import json
import re
from pathlib import Path
from typing import Any

from ..errors import GazeError

STRING = rb'"(?:[^"\\\n]++|\\.)*+"'
# What other languages allow: the text up to the first one outside a string, and what to say of it.
NOT_ALLOWED = {
    rb'(?:[^"/#]++|%b)*+(?<!:)(?://|/\*|#)' % STRING: (
        "holds a comment, which JSON does not allow. "
        "Delete the comments, or export the data without them."
    ),
    rb'(?:[^",]++|%b|,(?!\s*[]}]))*+,' % STRING: (
        "has a comma after the last item of a list or record, which JSON does not allow. Delete it."
    ),
}


def read_json(path: Path) -> Any:
    try:
        data = path.read_bytes()
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise why_broken(str(path), data, error) from None
    except (OSError, ValueError, RecursionError) as error:
        raise GazeError(f"{path} cannot be read as JSON: {error}") from error


def why_broken(name: str, data: bytes, error: json.JSONDecodeError) -> GazeError:
    for pattern, fault in NOT_ALLOWED.items():
        if found := re.match(pattern, data):
            line = data.count(b"\n", 0, found.end()) + 1
            return GazeError(f"{name}, line {line} {fault}")
    return GazeError(f"{name}, line {error.lineno}: the JSON is broken ({error.msg}).")
