"""Tables as files for R, SPSS and Excel."""

import csv
import io
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .files import write_whole

# Text that a spreadsheet would run. Counting the apostrophes in keeps the guard reversible.
FORMULA = re.compile(r"'*(?!-[\d.]+$)[=+\-@\t\r]")
SHEET_NAME_LENGTH = 31  # Excel's limit


def has_labels(table: pd.DataFrame) -> bool:
    """Whether the index says more than the row's number."""
    return not isinstance(table.index, pd.RangeIndex) or table.index.name is not None


def write_csv(path: Path, table: pd.DataFrame | pd.Series) -> None:
    """One header row, ids as columns, text in quotes, and the mark that tells Excel it is UTF-8."""
    table = as_frame(table)
    header = ["_".join(filter(None, map(str, _parts(name)))) for name in table.columns]
    rows = table.itertuples(index=False, name=None)
    if has_labels(table):
        names = table.index.names
        header = ["row" if name is None else str(name) for name in names] + header
        ids = table.index if len(names) > 1 else zip(table.index)
        rows = ((*labels, *row) for labels, row in zip(ids, rows, strict=True))
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(map(_field, row) for row in (header, *rows))
    write_whole(path, text.getvalue().encode("utf-8-sig"))


def read_rows(path: Path) -> list[list[str | float]]:
    """The header and rows that `write_csv` was given: text as text, and "" for a missing value."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
        return [[_unguarded(value) for value in row] for row in rows]


def write_workbook(path: Path, tables: Sequence[Path]) -> None:
    """A sheet for each CSV file. Only here do Excel and SPSS see that ``003`` is text."""
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "nan_inf_to_errors": True}
    with Workbook(path, options) as book:
        taken: set[str] = set()
        for number, table in enumerate(tables):
            name = table.stem[:SHEET_NAME_LENGTH]
            if name.lower() in taken:
                name = f"{name[:-5]}~{number}"
            taken.add(name.lower())
            sheet = book.add_worksheet(name)
            sheet.add_write_handler(str, _write_text)
            sheet.freeze_panes(1, 0)
            for line, row in enumerate(read_rows(table)):
                sheet.write_row(line, 0, row)


def _write_text(sheet: Any, row: int, column: int, text: str, *_: Any) -> int:
    return sheet.write_string(row, column, text) if text else 0


def as_frame(table: pd.DataFrame | pd.Series) -> pd.DataFrame:
    if isinstance(table, pd.Series):
        return table.to_frame("value" if table.name is None else table.name)
    return pd.DataFrame(table)


def _parts(name: Any) -> tuple[Any, ...]:
    return name if isinstance(name, tuple) else (name,)


def _field(value: Any) -> str | float:
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else float(f"{value:.10g}")
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, int | np.integer):
        return int(value)
    text = "" if value is None or value is pd.NA or value is pd.NaT else str(value)
    return f"'{text}" if FORMULA.match(text) else text


def _unguarded(value: str | float) -> str | float:
    guarded = isinstance(value, str) and value.startswith("'") and FORMULA.match(value)
    return str(value)[1:] if guarded else value
