"""The tables that the notebooks are expected to save, and their comparison with a new run.

nbval sees neither a figure nor a table's hidden rows. Every figure is drawn from a saved table, so
comparing the tables covers both.
"""

import csv
import gzip
import io
import math
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from ensemblegaze.folders import BUNDLED
from ensemblegaze.io.storage.files import write_whole
from ensemblegaze.io.storage.result_tables import read_rows

EXPECTED = BUNDLED / "tests" / "expected"
# The notebooks that are run on each simulated data set. The real data's are the committed ones.
SIMULATED = {"demo": ["all"], "demo_faces": ["9"]}
RELATIVE, ABSOLUTE = 1e-4, 1e-6  # well above the six digits that are recorded
VERSIONS = r"\(Python \d[^)]*\)"  # of the libraries, in a methods paragraph
UNRECORDED = "trials.csv"  # it copies columns of a data set, which are not ours to publish
PLAIN_BYTES = 8_000  # a larger table is compressed


def record(tables: Path, expected: Path) -> None:
    """Make a run's tables the expected ones."""
    shutil.rmtree(expected, ignore_errors=True)
    for path in _recorded(tables):
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(
            map(_shortened, row) for row in read_rows(path)
        )
        content = text.getvalue().encode()
        if len(content) > PLAIN_BYTES:
            write_whole(expected / f"{path.name}.gz", gzip.compress(content, mtime=0))
        else:
            write_whole(expected / path.name, content)


def differences(tables: Path, expected: Path) -> Iterator[str]:
    """One line for each table that is missing, new or changed."""
    old = {path.name.removesuffix(".gz"): path for path in expected.glob("*.csv*")}
    new = {path.name: path for path in _recorded(tables)}
    for name in sorted(old | new):
        if name not in old or name not in new:
            yield f"{name} is {'missing' if name in old else 'new'}"
        elif change := _first_change(_read(old[name]), read_rows(new[name])):
            yield f"{name}: {change}"


def _recorded(tables: Path) -> list[Path]:
    return [path for path in tables.glob("*.csv") if path.name != UNRECORDED]


def _shortened(value: str | float) -> str | float:
    if isinstance(value, str):
        return value
    return int(value) if value.is_integer() else float(f"{value:.6g}")


def _read(path: Path) -> list[list[str | float]]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    text = io.StringIO(content.decode(), newline="")
    return [list(row) for row in csv.reader(text, quoting=csv.QUOTE_NONNUMERIC)]


def _first_change(old: list[list[str | float]], new: list[list[str | float]]) -> str | None:
    if old[0] != new[0]:
        return f"the columns were {old[0]}, and are {new[0]}"
    if len(old) != len(new):
        return f"it had {len(old) - 1} rows, and has {len(new) - 1}"
    for line, rows in enumerate(zip(old, new, strict=True), 1):
        for column, was, now in zip(old[0], *rows, strict=True):
            if not _same(was, now):
                return f"line {line}, column {column} was {was!r}, and is {now!r}"
    return None


def _same(was: str | float, now: str | float) -> bool:
    if isinstance(was, str) and isinstance(now, str):
        return re.sub(VERSIONS, "", was) == re.sub(VERSIONS, "", now)
    if isinstance(was, str) or isinstance(now, str) or (was.is_integer() and now.is_integer()):
        return was == now
    return math.isclose(was, now, rel_tol=RELATIVE, abs_tol=ABSOLUTE)
