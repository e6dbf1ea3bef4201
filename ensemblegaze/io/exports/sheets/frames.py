"""Tables that have their types already: DataFrames, Parquet and JSON records."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ....errors import GazeError
from ...json_text import why_broken
from ...limits import check_limit, check_shape
from .sheet import Sheet, find_column, listing, name_columns

RECORD = "scanpath number"  # the column that keeps apart the rows made from different records
# Comments count as space here, so that JSON that has them is known, and refused for that reason.
SPACE = rb"(?:\s|(?://|#)[^\n]*|/\*(?s:.*?)\*/)*+"
JSON_START = re.compile(
    rb'%b(?:\{%b["}]|\[%b(?:[{\]]|\[\s*[-\d"\[{]|(?:-?[\d.]+|"[^"]*")\s*,))' % (SPACE, SPACE, SPACE)
)


def from_frame(name: str, frame: pd.DataFrame, unit: str = "row") -> Sheet:
    """Named index levels become columns, as do points. A row of lists becomes several rows."""
    frame = frame.reset_index([n for n in frame.index.names if n is not None and n not in frame])
    frame = frame.set_axis(name_columns([str(name) for name in frame.columns]), axis=1)
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    points = frame["location"].dropna() if "location" in frame else []
    if len(points) and all(np.shape(point) == (2,) for point in points):  # as pymovements has it
        x, y = (frame["location"].str[axis] for axis in (0, 1))
        frame = frame.drop(columns="location").assign(location_x=x, location_y=y)
    frame, notes = _unpacked(name, frame)
    return Sheet(name, frame, unit=unit, is_text=False, notes=notes)


def read_parquet(path: Path) -> Sheet:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        check_shape(path, file.metadata.num_rows, file.metadata.num_columns)
        return from_frame(str(path), file.read().to_pandas())


def is_json(data: bytes) -> bool:
    return bool(JSON_START.match(data))


def parse_json(name: str, data: bytes) -> Sheet:
    """Records: in a list, on a line each, or in a list within each of such records."""
    check_limit(name, "bytes of JSON", len(data))
    content = _decoded(name, data)
    if isinstance(content, dict) and any(map(_is_list, content.values())):
        content = [content]
    if not _are_records(content):
        raise GazeError(
            f"{name} is JSON, but not a list of records, each with a fixation's x and y or a "
            "scanpath's lists of them. Make a DataFrame of it, and load that or save it as CSV."
        )
    return from_frame(name, pd.json_normalize(_innermost(content)), unit="record")


def _innermost(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Where each record holds a list of others, such as its fixations, those with its values."""
    nested = {key for record in records for key, v in record.items() if v and _are_records(v)}
    if len(nested) != 1 or any(find_column("x", record) for record in records[:1]):
        return records
    [key] = nested
    rows = []
    for number, record in enumerate(records, 1):
        about = {name: value for name, value in record.items() if name != key} | {RECORD: number}
        rows += [about | inner for inner in record.get(key) or []]
    return _innermost(rows)


def _decoded(name: str, data: bytes) -> Any:
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        with suppress(json.JSONDecodeError):
            return [json.loads(line) for line in data.splitlines() if line.strip()]
        raise why_broken(name, data, error) from None


def _are_records(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim == 1)


def _unpacked(name: str, frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """A row for each item of the lists that run in step, as x, y and duration do."""
    lengths = _list_lengths(frame)
    if lengths.shape[1] < 2 or _has_plain_positions(frame, lengths.columns):
        return frame, []
    agreement = pd.DataFrame({c: lengths.eq(lengths[c], axis=0).mean() for c in lengths})
    leader = find_column("x", lengths.columns) or agreement.sum().idxmax()
    in_step = list(agreement.index[agreement[leader] > 0.5])  # a box's four numbers are not
    count = lengths[leader].clip(lower=0)
    check_shape(name, count.sum(), frame.shape[1])
    columns, notes = {}, []
    for column in in_step:
        fits = lengths[column] == count
        lists = zip(frame[column], fits, count, strict=True)
        items = [item for values, fit, n in lists for item in (values if fit else [None] * n)]
        columns[column] = pd.Series(items).array
        if not fits.all():
            notes.append(
                f"In {name}, the list {column!r} is not as long as {leader!r}, and was left "
                f"empty, in these records: {listing(frame.index[~fits])}."
            )
    frame = frame.assign(**{RECORD: frame.index}).loc[frame.index.repeat(count)]
    return frame.assign(**columns), notes


def _list_lengths(frame: pd.DataFrame) -> pd.DataFrame:
    """For the columns that hold lists, their lengths. What is no list has -1."""
    lengths = {}
    for name, column in frame.items():
        if column.dtype == object and column.dropna().head(1).map(_is_list).any():
            lengths[name] = [len(value) if _is_list(value) else -1 for value in column]
    return pd.DataFrame(lengths, frame.index if lengths else None)


def _has_plain_positions(frame: pd.DataFrame, lists: pd.Index) -> bool:
    """Whether each row is a fixation already, so that its lists are only the user's values."""
    named_x = r"(?i)(?:.*[\W_])?x(?:[\W_].*)?$"
    is_x = frame.columns.str.match(named_x)
    return bool(is_x.any()) and not frame.columns[is_x].isin(lists).any()
