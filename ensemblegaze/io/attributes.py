"""The option `attributes`: tables about viewers or stimuli, joined to a study."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import GazeError
from ..study import IDS, Study, some_ids
from ..words import plural
from .exports.profiles import PROFILES
from .exports.sheets.formats import sheets_of
from .exports.sheets.sheet import Hints, Sheet, find_column, key, listing
from .exports.sheets.text import encoding_notes
from .exports.sheets.values import as_text, decimal_mark, labels, numbers, typed
from .options import Options
from .spellings import alike_ids, positions_among

NAMES = {role: {key(n) for p in PROFILES for n in p.columns.get(role, [])} for role in IDS}
NOT_GIVEN = ["n/a", "N/A", "#N/A"]  # as BIDS and Excel write it; "NA" may well be a group
MOST = 0.5  # a column under no usual name holds ids only if more of its values are the study's


def read_attributes(options: Options) -> list[Sheet]:
    """The tables that the option names."""
    known = {"id"}.union(*NAMES.values())
    hints = Hints(known=lambda name: key(name) in known, least_known=1, encoding=options.encoding)
    sheets = []
    for source in options.attributes:
        table_or_files = _with_index(source) if isinstance(source, pd.DataFrame) else [source]
        sheets += sheets_of("The table of attributes", table_or_files, hints)
    return [_end_to_end(alike) for alike in _by_header(sheets)]


def is_attribute(name: str, sheets: Sequence[Sheet]) -> bool:
    """Whether a name is that of a column that these tables will add."""
    is_id = any(key(name) in names for names in NAMES.values())
    return not is_id and any(find_column(name, sheet.cells.columns) for sheet in sheets)


def with_attributes(study: Study, sheet: Sheet) -> Study:
    """Join a table. One about stimuli alone goes to the stimuli, and any other to the fixations."""
    role, column = _id_column(study, sheet)
    sheet = replace(sheet, cells=sheet.cells[labels(sheet.cells[column]).notna()])
    keys = _keys(study, sheet, {role: column})
    of_stimuli = list(keys) == ["stimulus"]
    table = study.stimuli.reset_index() if of_stimuli else study.fixations
    row = _matching_rows(table, sheet.cells, keys)
    values = _values(sheet, keys).reindex(row).set_axis(table.index)
    table, renamed = _joined(table, values, reserved=["image"] if of_stimuli else [])
    words = [cell for cell in sheet.cells.to_numpy().flat if isinstance(cell, str)]
    notes = encoding_notes([sheet], words) + _unmatched(sheet, role, column, table[role], row)
    notes += _doubts(sheet.name, values) + [
        f"The study already had {name!r}, so that of {sheet.name} is called {new!r}."
        for name, new in renamed.items()
    ]
    study = replace(
        study,
        sources=study.sources + ((sheet.path.absolute(),) if sheet.path else ()),
        reading_notes=(*study.reading_notes, *notes),
    )
    if of_stimuli:
        return replace(study, stimuli=table.set_index("stimulus"))
    return replace(study, fixations=table)


def _with_index(table: pd.DataFrame) -> pd.DataFrame:
    """An index of text holds ids, even without a name."""
    nameless_ids = table.index.names == [None] and table.index.dtype.kind == "O"
    return table.rename_axis("index") if nameless_ids else table


def _by_header(sheets: list[Sheet]) -> list[list[Sheet]]:
    """A workbook may have one sheet for patients, and a like one for controls."""
    alike: dict[object, list[Sheet]] = {}
    for at, sheet in enumerate(sheets):
        alike.setdefault((sheet.path or at, *sheet.cells), []).append(sheet)
    return list(alike.values())


def _end_to_end(sheets: list[Sheet]) -> Sheet:
    cells = pd.concat([sheet.cells for sheet in sheets], ignore_index=True)
    return replace(sheets[0], cells=cells, name=str(sheets[0].path or sheets[0].name))


def _id_column(study: Study, sheet: Sheet) -> tuple[str, str]:
    """Whether the table is about viewers or stimuli, and the column that says which."""
    known = {"viewer": study.viewers, "stimulus": study.stimuli.index}
    rows = sheet.cells.apply(labels).drop_duplicates()
    named, unnamed = [], []
    for role, ids in known.items():
        shares = {name: _share_known(column, ids) for name, column in rows.items()}
        usual = {name: s for name, s in shares.items() if s and key(name) in NAMES[role]}
        if usual:
            named.append((role, max(usual, key=usual.__getitem__)))
        distinct = [name for name in shares if rows[name].dropna().is_unique]
        unnamed += [(role, name) for name in distinct if shares[name] > MOST]
    if named or len(unnamed) == 1:
        return (named or unnamed)[0]
    if unnamed:
        could_be = " or ".join(f"{plural(role)} in {name!r}" for role, name in unnamed)
        raise GazeError(
            f"{sheet.name} may list {could_be}. Call the column of ids 'viewer' or 'stimulus'."
        )
    raise GazeError(
        f"No column of {sheet.name} ({listing(sheet.cells.columns)}) holds the study's viewers "
        f"({listing(study.viewers, 3)}) or its stimuli ({listing(study.stimuli.index, 3)})."
    )


def _share_known(column: pd.Series, ids: pd.Index) -> float:
    """The share of a column's values that are among the ids."""
    values = labels(column).cat.categories
    return len(set(positions_among(ids, values)) - {-1}) / max(len(values), 1)


def _keys(study: Study, sheet: Sheet, keys: dict[str, str]) -> dict[str, str]:
    """The sheet's column for each of the study's. With several rows for an id, there are more."""
    cells = sheet.cells.apply(labels).drop_duplicates()
    shared = {role: next((c for c in cells if key(c) in NAMES[role]), None) for role in IDS}
    shared |= {name: find_column(name, cells) for name in study.fixations if name not in IDS}
    [column] = keys.values()
    for name, also in shared.items():
        repeats = cells.duplicated(list(keys.values())).sum()
        if also and name not in keys and cells.duplicated([*keys.values(), also]).sum() < repeats:
            keys = keys | {name: also}
    if (twice := cells.duplicated(list(keys.values()))).any():
        raise GazeError(
            f"{sheet.name} has rows that differ for the same {column!r}: "
            f"{listing(cells[column][twice].unique())}. Keep one row for each."
        )
    return keys


def _matching_rows(table: pd.DataFrame, cells: pd.DataFrame, keys: dict[str, str]) -> np.ndarray:
    """The sheet's row for each of the table's, or -1."""
    ours, theirs = [], []
    for name, column in keys.items():
        ids, written = labels(table[name]).array, labels(cells[column]).array
        ours.append(np.r_[positions_among(ids.categories, written.categories), -1][ids.codes])
        theirs.append(written.codes)
    rows = pd.Series(cells.index, pd.MultiIndex.from_arrays(theirs))
    rows = rows[~rows.index.duplicated() & (np.min(theirs, axis=0) >= 0)]
    return rows.reindex(pd.MultiIndex.from_arrays(ours), fill_value=-1).to_numpy()


def _values(sheet: Sheet, keys: dict[str, str]) -> pd.DataFrame:
    cells = sheet.cells.drop(columns=list(keys.values()))
    if not sheet.is_text:
        return cells
    mark = decimal_mark(cells) or sheet.mark
    return cells.mask(cells.isin(NOT_GIVEN)).apply(typed, mark=mark)


def _joined(
    table: pd.DataFrame, values: pd.DataFrame, reserved: list[str]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table with the values, and the new names of those that contradict a column of its own."""
    columns, renamed = {}, {}
    for name, column in values.items():
        if name not in table:
            columns[name] = column
        elif name not in reserved and _agree(table[name], column):
            columns[name] = table[name].fillna(column)
        else:
            renamed[name] = f"{name} (attributes)"
            columns[renamed[name]] = column
    return table.assign(**columns), renamed


def _agree(ours: pd.Series, theirs: pd.Series) -> bool:
    same_kind = (ours.dtype.kind in "iuf") == (theirs.dtype.kind in "iuf")
    both = ours.notna() & theirs.notna()
    return same_kind and as_text(labels(ours))[both].equals(as_text(labels(theirs))[both])


def _doubts(name: str, values: pd.DataFrame) -> list[str]:
    """About typing that would make false categories: a word among numbers, or two spellings."""
    notes = []
    for column, cells in values.select_dtypes("str").items():
        levels = labels(cells).cat.categories
        _, words = numbers(pd.Series(levels))
        if 0 < 2 * words.sum() < len(levels):
            notes.append(
                f"In {name}, {column!r} was read as categories and not as numbers, since it holds "
                f"{listing(levels[words], 3)}."
            )
        elif alike := alike_ids(levels):
            notes.append(f"In {name}, {column!r} has {listing(alike[0])} as different categories.")
    return notes


def _unmatched(sheet: Sheet, role: str, column: str, ids: pd.Series, row: np.ndarray) -> list[str]:
    written = labels(sheet.cells[column])
    lacking = sorted(ids[row < 0].unique())
    unused = sorted(set(written) - set(written.loc[np.unique(row[row >= 0])]))
    notes = []
    if lacking:
        notes.append(
            f"{sheet.name} lacks a row for {len(lacking):,} of the {ids.nunique():,} "
            f"{plural(role)}, whose attributes are left empty: {some_ids(lacking)}."
        )
    if unused:
        notes.append(
            f"{sheet.name} lists {plural(role)} that are not in the study: {some_ids(unused)}."
        )
    return notes
