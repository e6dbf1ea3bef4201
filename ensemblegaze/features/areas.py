"""Gaze on areas of interest: each scanpath's measures, and the moves from area to area."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import shapely

from ..errors import GazeError, check_choice
from ..images.boxes import boxes_of
from ..recipes import Recipe, get_recipe
from ..screening import apply_exclusions
from ..study import IDS, Scanpaths, Study, rows_of
from .shapes import hits, outlines

MEASURES = [
    "dwell_ms",
    "dwell_share",
    "fixations",
    "fixation_share",
    "visits",
    "entry_ms",
    "first_saccade",
]
ELSEWHERE = "elsewhere"
MOST_ROWS = 5e7  # of a result: some GB


def area_table(
    study: Study, recipe: str | Recipe = "robust", *, areas: str = "label"
) -> pd.DataFrame:
    """A row for each scanpath and each area on its stimulus.

    An area holds its edge. A fixation in two areas counts for both, and shapes with the same label
    are one area.

    Parameters
    ----------
    study
        With areas or detected objects: see `images.with_boxes`.
    recipe
        ``"robust"``, ``"paper"`` or a `Recipe`. What it leaves out is in ``attrs["excluded"]``.
    areas
        What makes an area: the shapes' ``"label"``, or their ``"type"``.

    Returns
    -------
    DataFrame
        By viewer, stimulus, trial and area: ``dwell_ms`` and its ``dwell_share`` of the scanpath's
        fixation time, ``fixations`` and their ``fixation_share``, ``visits`` (runs of fixations),
        ``entry_ms`` (the first one's onset) and ``first_saccade`` (1 if the second fixation of the
        scanpath lies there). An area that was never entered has zeros, and no entry time.
        ``attrs["entry_from"]`` says whether that counts from the stimulus or the first fixation.

    Examples
    --------
    >>> import ensemblegaze as eg
    >>> gaze = pd.DataFrame({"viewer": "a", "x": [5, 50, 8], "y": 5, "duration_ms": 200})
    >>> left = pd.DataFrame([{"label": "left", "x1": 0, "y1": 0, "x2": 10, "y2": 10}])
    >>> table = area_table(eg.images.with_boxes(Study.build(gaze), left))
    >>> table[["dwell_ms", "fixations", "visits"]].to_numpy().tolist()
    [[400.0, 2.0, 2.0]]
    """
    from ._areas import measure

    kept, paths, boxes, notes = _screened(study, recipe, areas)
    label, names = pd.factorize(boxes[areas], sort=True)
    # The table's rows: for each scanpath in turn, the areas that its stimulus offers.
    stimuli, seen = paths.index.levels[1], paths.index.codes[1]
    stimulus = stimuli.get_indexer(boxes["stimulus"])
    offers, offer = np.unique(stimulus * len(names) + label, return_inverse=True)
    firsts = np.searchsorted(offers, np.arange(len(stimuli) + 1) * len(names))
    count = np.diff(firsts)[seen]
    _check_size(count.sum())

    fixation, box = hits(kept, paths, boxes)
    onsets, ms = (kept.fixations[n].to_numpy()[paths.rows] for n in ("onset_ms", "duration_ms"))
    area, values = (offer - firsts[stimulus])[box], np.zeros((len(MEASURES), count.sum()))
    measure(fixation, area, paths.starts, np.r_[0, count.cumsum()], onsets, ms, values)
    if not kept.has("duration_ms"):
        values[MEASURES.index("dwell_ms")] = np.nan

    codes = [own.repeat(count) for own in paths.index.codes]
    codes.append((offers % len(names))[rows_of(firsts[seen], count)])
    levels = [*paths.index.levels, names]
    index = pd.MultiIndex(levels, codes, names=[*IDS, "area"], verify_integrity=False)
    table = pd.DataFrame(values.T, index, MEASURES, copy=False)
    table = table.astype({"fixations": int, "visits": int})
    table.attrs = notes | {
        "entry_from": "stimulus onset" if kept.trial_start_known else "first fixation",
        "scanpaths_without_areas": int((count == 0).sum()),
    }
    return table


def area_sequences(
    study: Study, recipe: str | Recipe = "robust", *, areas: str = "label"
) -> pd.DataFrame:
    """Name the area that each fixation lies in.

    Where areas overlap, that is the smallest shape's: the eyes, and not the face around them.
    Outside all of them it is ``"elsewhere"``.

    Parameters
    ----------
    study, recipe, areas
        As in `area_table`.

    Returns
    -------
    DataFrame
        The fixations on stimuli with areas, in time order, with the column ``area``.
    """
    kept, paths, boxes, notes = _screened(study, recipe, areas)
    label, names = pd.factorize(boxes[areas], sort=True)
    if ELSEWHERE in names:
        raise GazeError(f"{ELSEWHERE!r} stands for gaze outside all areas. Rename that area.")
    by_size = np.lexsort((label, shapely.area(outlines(boxes)).round(6)))
    fixation, box = hits(kept, paths, boxes.iloc[by_size])
    first, area = np.diff(fixation, prepend=-1) > 0, np.full(len(paths.rows), len(names))
    area[fixation[first]] = label[by_size][box[first]]
    table = kept.fixations.iloc[paths.rows]
    table = table.rename(columns={"area": "area_own"}).assign(
        area=pd.Categorical.from_codes(area, [*names, ELSEWHERE])
    )
    table = table[table["stimulus"].isin(boxes["stimulus"])].reset_index(drop=True)
    table.attrs = notes
    return table


def area_transitions(
    study: Study,
    by: str | Sequence[str] = (),
    recipe: str | Recipe = "robust",
    *,
    areas: str = "label",
    shares: bool = False,
) -> pd.DataFrame:
    """The saccades from each area (rows) to each area (columns), as in `area_sequences`.

    Parameters
    ----------
    study, recipe, areas
        As in `area_table`.
    by
        Columns of the fixations or of the stimuli, such as ``"viewer"`` or a condition. Each value
        gets a matrix of its own, ``result.loc[value]``.
    shares
        Divide each row by its sum. The row of an area that no saccade left is NaN.

    Returns
    -------
    DataFrame
        The diagonal has the saccades within an area.
    """
    table = area_sequences(study, recipe, areas=areas)
    by = [by] if isinstance(by, str) else list(by)
    for name in by:
        study.require(name, "Sorting transitions")
    keys = [
        table[n] if n in table else table["stimulus"].map(study.stimuli[n]).rename(n) for n in by
    ]
    names, area = table["area"].cat.categories, table["area"].cat.codes.to_numpy(int)
    groups = table.groupby(keys or np.zeros(len(table)), dropna=False)
    _check_size(groups.ngroups * len(names) ** 2)
    moves = (table[IDS] == table[IDS].shift()).all(axis=1).to_numpy()[1:]
    cell = (groups.ngroup().to_numpy()[:-1] * len(names) + area[:-1]) * len(names) + area[1:]
    counts = np.bincount(cell[moves], minlength=groups.ngroups * len(names) ** 2)
    rows = groups.size().index.to_frame(index=False).merge(names.to_frame(name="from"), how="cross")
    index = pd.MultiIndex.from_frame(rows) if by else names.rename("from")
    result = pd.DataFrame(counts.reshape(-1, len(names)), index, names.rename("to"))
    result = result.div(result.sum(axis=1), axis=0) if shares else result
    result.attrs = table.attrs | {"shares": bool(shares)}
    return result


def _screened(
    study: Study, recipe: str | Recipe, areas: str
) -> tuple[Study, Scanpaths, pd.DataFrame, dict[str, Any]]:
    """The study as the recipe analyses it, its scanpaths and boxes, and what a result records."""
    check_choice("areas", areas, ["label", "type"])
    kept, excluded = apply_exclusions(study, recipe := get_recipe(recipe), "viewers")
    if (boxes := boxes_of(kept)).empty:
        raise GazeError(f"No area is on a stimulus of {study.name}.")
    assert study.boxes is not None
    notes = {
        "recipe": recipe.record(),
        "excluded": excluded,
        "detector": ", ".join(boxes["detector"].unique()),
        "boxes_on_other_stimuli": len(study.boxes) - len(boxes),
    }
    return kept, kept.scanpaths(), boxes, notes


def _check_size(rows: int) -> None:
    if rows > MOST_ROWS:
        raise GazeError(
            f"The table of areas would have {rows:,} entries. Take fewer areas, or fewer viewers "
            "with study.select."
        )
