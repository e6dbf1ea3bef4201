"""The sheets of an Excel or OpenDocument workbook."""

import re
import warnings
import zipfile
from pathlib import Path
from typing import IO

import pandas as pd

from ...limits import check_limit, check_shape
from .sheet import Hints, Sheet, find_header, from_rows, trim
from .values import spell

CHUNK_BYTES = 2**22  # searched at a time, so that a huge worksheet is never in memory
TAG_BYTES = 200  # read past a chunk's end, to finish the tag that it cut
# A cell that is formatted and empty closes itself, and takes no room.
FILLED_CELL = rb' r="([A-Z]{1,3})(\d+)"[^>/]*>'


def read_workbook(path: Path, hints: Hints) -> list[Sheet]:
    """Each sheet whose header is like the most likely one."""
    tabs = _cells_by_tab(path)
    found = {tab: find_header(rows, hints) for tab, rows in tabs.items() if rows}
    if not found:
        return [Sheet(str(path), pd.DataFrame())]
    best = max(score for score, _ in found.values())
    sheets = []
    for tab, (score, at) in found.items():
        if score == best or score.known == best.known > 0:
            rows, name = tabs[tab], f"{path}, sheet {tab!r}"
            check_shape(name, len(rows), len(rows[at]))
            cells = from_rows(name, rows[at], enumerate(rows[at + 1 :], at + 2), ragged=True)
            sheets.append(Sheet(name, trim(cells, rows[at]), rows[:at], tab, unit="row"))
    return sheets


def _cells_by_tab(path: Path) -> dict[str, list[list[str]]]:
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(path):
        _check_unpacked(path)
    # The option that silences the warning is too new for conda-forge's build of calamine.
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        book = CalamineWorkbook.from_filelike(file)
        values = {tab: book.get_sheet_by_name(tab).to_python(False) for tab in book.sheet_names}
    return {tab: [list(map(spell, row)) for row in rows] for tab, rows in values.items()}


def _check_unpacked(path: Path) -> None:
    """A small workbook can unpack to gigabytes, or span billions of cells with one stray value."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        check_limit(path, "bytes of unpacked workbook", sum(part.file_size for part in parts))
        for part in parts:
            with archive.open(part) as file:
                _check_span(path, file)


def _check_span(path: Path, worksheet: IO[bytes]) -> None:
    rows = columns = 0
    while chunk := worksheet.read(CHUNK_BYTES):
        if cells := re.findall(FILLED_CELL, chunk + worksheet.readline(TAG_BYTES)):
            letters = {column for column, _ in cells}
            columns = max(columns, *map(_column_number, letters))
            rows = max(rows, int(cells[-1][1]))
        check_limit(path, "cells in a worksheet", rows * columns)


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
