"""Any table on disk: text, JSON, a workbook or Parquet, known by its content."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ....errors import GazeError, looked_in
from ...limits import check_limit
from .asc import is_asc, parse_asc
from .delimited import parse_text
from .foreign import HEAD_BYTES, refuse_foreign
from .frames import from_frame, is_json, parse_json, read_parquet
from .sheet import Hints, Sheet, key
from .text import UNICODE, read_utf8
from .values import as_text, decimal_mark, labels, typed
from .workbooks import read_workbook


def read_table(path: str | os.PathLike[str], ids: Collection[str]) -> pd.DataFrame:
    """Read a small table, such as areas of interest, as tolerantly as fixations are read.

    Columns of numbers become numeric, except those named in `ids`. ``003`` and ``NA`` stay text.
    """
    sheet = read_sheets(Path(path), Hints())[0]
    if sheet.cells.columns.empty:
        raise GazeError(f"{path} is empty.")
    mark = decimal_mark(sheet.cells) or sheet.mark
    columns = {
        name: as_text(labels(column)) if key(name) in map(key, ids) else typed(column, mark)
        for name, column in sheet.cells.items()
    }
    return pd.DataFrame(columns).reset_index(drop=True)


def sheets_of(name: str, source: Sequence[Path] | pd.DataFrame, hints: Hints) -> list[Sheet]:
    """The sheets of some files, each with its path, or of a table."""
    if isinstance(source, pd.DataFrame):
        return [from_frame(name, source)]
    return [replace(sheet, path=path) for path in source for sheet in read_sheets(path, hints)]


def read_sheets(path: Path, hints: Hints) -> list[Sheet]:
    """The table of a file, or each table of a workbook that is like its most likely one."""
    with _blaming(path):
        check_limit(path, "bytes", path.stat().st_size)
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        refuse_foreign(path, head)
        if head.startswith(b"PAR1"):
            return [read_parquet(path)]
        if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return read_workbook(path, hints)
        data, encoding = read_utf8(path, hints.encoding)
        sheet = _parse(str(path), data, hints)
        return [replace(sheet, code_page="" if encoding in UNICODE else encoding)]


def _parse(name: str, data: bytes, hints: Hints) -> Sheet:
    if is_asc(data):
        return parse_asc(name, data, hints.trial_message)
    return parse_json(name, data) if is_json(data) else parse_text(name, data, hints)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (GazeError, KeyboardInterrupt, SystemExit):
        raise
    except MemoryError:
        raise GazeError(f"{path} is too large for the memory that is available.") from None
    except BaseException as error:  # on a damaged file the libraries raise anything, or panic
        cause = getattr(error, "strerror", None) or error
        raise GazeError(f"{path} cannot be read: {cause}.{looked_in(path)}") from error
