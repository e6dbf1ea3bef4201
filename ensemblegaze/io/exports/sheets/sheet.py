"""A table as it stands in a file, and how its header is found."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ....errors import GazeError
from ....study import some_ids
from .values import MISSING, NUMBER

HEADER_WITHIN = 200  # rows; the longest titles that vendors write have a few dozen
DATA_FOLLOWS = "#DATA"  # iMotions describes its columns above this line, by their own names
QUOTED_LETTERS = 60  # of a cell or a name, in a message
Row = Sequence[str]


@dataclass(frozen=True)
class Sheet:
    name: str  # for messages
    cells: pd.DataFrame  # indexed by line
    title: Sequence[Row] = ()  # the rows above the header
    tab: str = ""  # its name in a workbook
    mark: str | None = None  # the decimal mark to assume if no number shows it
    unit: str = "line"
    is_text: bool = True  # False if the columns have their types already
    path: Path | None = None
    code_page: str = ""  # its encoding, if that is not Unicode
    notes: Sequence[str] = ()  # about what reading it passed over


@dataclass(frozen=True)
class Hints:
    """What the caller knows about the tables that it expects."""

    known: Callable[[str], bool] = field(default=lambda name: False)  # is this a column's name?
    ragged: Callable[[Row], bool] = field(default=lambda header: False)  # may rows differ in width?
    least_known: int = 2  # names in a header; a title line such as "Participant: 3" has one
    refusal: Callable[[Row], str] = field(default=lambda header: "")  # why it is of no use
    encoding: str | None = None  # of text that is not Unicode
    trial_message: re.Pattern[str] | None = None


class Score(NamedTuple):
    """How much a row is like a header."""

    known: int  # names that the caller expects
    names: int  # cells that are not numbers


@lru_cache(maxsize=20_000)
def key(name: str) -> str:
    """A name without what people and programs vary: case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold().replace("μ", "u"))


def find_column(name: str, columns: Iterable[str]) -> str | None:
    """The column of that name, or else the one that differs least from it."""
    for fold in (str, str.casefold, key):
        for column in columns:
            if fold(column) == fold(name):
                return column
    return None


def listing(names: Iterable[object], most: int = 12) -> str:
    """Text from a file, quoted for a message."""
    return some_ids([repr(str(name)[:QUOTED_LETTERS]) for name in names], most)


def closest(name: str, columns: Iterable[str]) -> str:
    """Columns for a message, those most like `name` first."""

    def likeness(column: str) -> float:
        return SequenceMatcher(None, name.lower(), column[:QUOTED_LETTERS].lower()).ratio()

    return listing(sorted(columns, key=likeness, reverse=True))


def find_header(rows: Sequence[Row], hints: Hints) -> tuple[Score, int]:
    """The score and position of the first row with the most known names, then the most names."""
    best, position = Score(0, 0), 0
    for at, row in enumerate(rows[:HEADER_WITHIN]):
        if row and row[0].strip().upper() == DATA_FOLLOWS:
            best = Score(0, 0)
            continue
        cells = {cell.strip() for cell in row} - set(MISSING)
        names = [cell for cell in cells if not re.fullmatch(NUMBER, cell.replace(",", "."))]
        known = sum(map(hints.known, names))
        score = Score(known if known >= hints.least_known else 0, len(names))
        if score > best:
            best, position = score, at
        full_row_of_numbers = len(cells) >= best.names and len(cells) - len(names) > 1
        if best.known and full_row_of_numbers:
            break  # the data has begun
    return best, position


def name_columns(header: Row) -> list[str]:
    """Distinct names. A column without one is called by its position."""
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header, 1):
        name = wanted = " ".join(cell.split()) or f"column {position}"
        while name in seen:
            seen[wanted] += 1
            name = f"{wanted} ({seen[wanted]})"
        seen[name] += 1
        names.append(name)
    return names


def from_rows(
    name: str, header: Row, rows: Iterable[tuple[int, Row]], ragged: bool
) -> pd.DataFrame:
    """Numbered rows as a table of text."""
    width = len(header)
    needed = max((at for at, cell in enumerate(header, 1) if cell.strip()), default=0)
    filled = {line: row for line, row in rows if "".join(row).strip()}
    widths, last = Counter(map(len, filled.values())), max(filled, default=0)
    kept = {}
    for line, row in filled.items():
        if ragged:  # even so, a last row that is shorter than any like it was cut
            damaged = line == last and len(row) < needed and widths[len(row)] == 1
        else:
            damaged = len(row) < needed or "".join(row[width:]).strip() != ""
        if damaged:
            raise GazeError(
                f"{name}, line {line}: the row has {len(row)} fields, and the header has "
                f"{needed}. Is the file cut short, or a separator misplaced?"
            )
        kept[line] = [*row[:width], *[""] * (width - len(row))]
    cells = pd.DataFrame(list(kept.values()), list(kept), name_columns(header), dtype="str")
    return cells.mask(cells.isin(MISSING))


def trim(cells: pd.DataFrame, header: Row) -> pd.DataFrame:
    """Without empty rows, and without columns that have neither a name nor a value."""
    nameless = [name for name, cell in zip(cells, header, strict=True) if not cell.strip()]
    cells = cells.drop(columns=[name for name in nameless if cells[name].isna().all()])
    if not all(column.hasnans for _, column in cells.items()):
        return cells
    empty = cells
    for name in cells:
        if len(empty):
            empty = empty[empty[name].isna()]
    return cells.drop(empty.index) if len(empty) else cells
