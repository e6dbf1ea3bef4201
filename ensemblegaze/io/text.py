"""Delimited text, whatever its encoding, separator, line ends and title rows."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ..errors import GazeError
from .cells import MISSING
from .limits import LIMITS, check_limit, check_shape
from .sheet import HEADER_WITHIN, Hints, Row, Sheet, find_header, from_rows, name_columns, trim

ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
SEPARATORS = "\t,;| "


def read_utf8(path: Path) -> bytes:
    from charset_normalizer import from_bytes

    # Tables of numbers are not prose, so no text is refused for looking messy.
    best = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=1e9).best()
    if best is None:
        raise GazeError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252, nor a workbook.")
    return str(best).encode()


def parse_text(name: str, data: bytes, hints: Hints) -> Sheet:
    lines = data[: 2 * LIMITS["bytes in a line"]].splitlines(keepends=True)[:HEADER_WITHIN]
    check_limit(name, "bytes in a line", max(map(len, lines), default=0))
    head = [line.decode(errors="replace").rstrip("\r\n") for line in lines]
    splits = {separator: [_split(line, separator) for line in head] for separator in SEPARATORS}
    found = {separator: find_header(rows, hints) for separator, rows in splits.items()}
    # Any title has spaces, so they separate only where nothing else does.
    separator = max(SEPARATORS[:-1], key=lambda separator: found[separator][0])
    (known, names), at = found[separator]
    if not known and (names < 2 or found[" "][0][0] > 2):
        separator, at = " ", found[" "][1]
    if not any(line.strip() for line in head):
        raise GazeError(f"{name} is empty.")
    rows, header = splits[separator], splits[separator][at]
    below = [row for row in rows[at + 1 :] if "".join(row).strip()][:20]
    if below and all(len(row) == len(header) + 1 for row in below):
        # Either each row ends with a separator, or R left its row names without a header.
        header = ["", *header] if all(row[-1].strip() for row in below) else [*header, ""]
    check_shape(name, data.count(b"\n") or data.count(b"\r"), len(header))
    start, cells = sum(map(len, lines[: at + 1])), None
    spaced = separator == " " or any(f'{separator} "' in line for line in head[at : at + 2])
    if not (spaced and separator != "\t") and data.count(b'"', start) % 2 == 0:
        with suppress(pa.ArrowInvalid):
            cells = _parse_regular(pa.py_buffer(data)[start:], header, separator)
            cells.index += at + 2
    if cells is None:
        numbered = _numbered_rows(name, data[start:], separator, at + 1)
        cells = from_rows(name, header, numbered, hints.ragged(header))
    return Sheet(name, trim(cells, header), rows[:at], mark="," if separator == ";" else None)


def _split(line: str, separator: str) -> Row:
    line = line.strip() if separator == " " else line
    with suppress(csv.Error):
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        return list(islice(row, LIMITS["columns"] + 1))
    return []


def _parse_regular(data: pa.Buffer, header: Row, separator: str) -> pd.DataFrame:
    """The quick way, for rows of one width."""
    names = name_columns(header)
    return pyarrow.csv.read_csv(
        data,
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, pa.large_string()),
            null_values=MISSING,
            strings_can_be_null=True,
        ),
    ).to_pandas(use_threads=False)


def _numbered_rows(name: str, data: bytes, separator: str, above: int) -> Iterator[tuple[int, Row]]:
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for row in reader:
            yield line, row
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise GazeError(f"{name}, line {line}: a quoted field is broken ({error}).") from error
