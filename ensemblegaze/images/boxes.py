"""Boxes around objects or areas of interest, from a detector or from the user's own table."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from shapely.affinity import scale

from ..errors import GazeError
from ..features.shapes import CORNERS
from ..io.exports.sheets.formats import read_table
from ..io.spellings import positions_among
from ..study import Study, check_study
from .annotations import FRAME, read_annotations
from .area_tables import ALIASES, SHAPES, tidy_areas

# The paper's Table 3, and the zebra, the one COCO animal that it never met. The rest are Objects.
TYPES = {
    "People": "person",
    "Vehicles": "airplane bicycle boat bus car motorcycle train truck",
    "Wildlife": "bear bird cat cow dog elephant giraffe horse sheep zebra",
}
TYPE_OF = {label: kind for kind, labels in TYPES.items() for label in labels.split()}
EVERY = ["*", "all"]  # stimuli, unless one has that name
SAME_ASPECT = 0.02  # a resized picture's sides are rounded to whole pixels


def with_boxes(study: Study, boxes: pd.DataFrame | str | Path | None) -> Study:
    """The study with these areas of interest in place of its own. ``None`` leaves it as it is.

    Parameters
    ----------
    boxes
        A table or its file, in the pixels of the fixations: the corners ``x1, y1, x2, y2`` of a
        rectangle or, with the ``shape`` ``"ellipse"``, of an ellipse; or a polygon's ``points``.
        ``stimulus``, ``label``, ``type``, ``confidence`` and ``detector`` are optional. An area
        with no stimulus is on every one. Or a JSON file of labelme or COCO, or a folder of them.
        ``docs/areas.md`` has the details.

    Examples
    --------
    >>> import ensemblegaze as eg
    >>> top_half = pd.DataFrame({"x1": [0], "y1": [0], "x2": [640], "y2": [240]})
    >>> len(with_boxes(eg.simulate(3, 5), top_half).boxes)
    5
    """
    check_study(study)
    if boxes is None:
        return study
    table = tidy_areas(_read(boxes))
    if table[CORNERS].max(axis=None) <= 1 and study.fixations["x"].median() > 2:
        raise GazeError("The boxes lie within one pixel. Give them in pixels, not in shares.")
    names = ["stimulus", "label", "confidence", *CORNERS, "detector"]
    table = table.reindex(columns=list(dict.fromkeys([*names, *table])))
    table = table.astype(dict.fromkeys(["stimulus", "label", "detector"], "str"))
    table = table.fillna({"label": "area", "confidence": 1.0, "detector": "user"})
    table = _on_stimuli(table, study)
    if set(FRAME) <= set(table):
        table = _as_shown(table, study)
    if "type" in table and not table["type"].astype("str").str.lower().isin(SHAPES).all():
        names.append("type")
    if (table["shape"] != "rectangle").any():
        texts = shapely.to_wkt(table["points"].to_numpy(), rounding_precision=-1)
        table, names = table.assign(points=pd.array(texts, "str")), [*names, "shape", "points"]
    return replace(study, boxes=table[names])


def boxes_of(study: Study) -> pd.DataFrame:
    """The boxes on the study's stimuli, each with its ``type``."""
    if study.boxes is None:
        raise GazeError(
            f"Objects need boxes, and {study.name} has none. Make them from its images with "
            "`ensemblegaze detect`, or give your own areas of interest as `boxes`."
        )
    shown = study.stimuli.index.get_indexer(study.boxes["stimulus"]) >= 0  # quicker than isin
    boxes = study.boxes[shown].reset_index(drop=True)
    types = boxes["label"].astype("str").str.lower().map(TYPE_OF).astype("str").fillna("Objects")
    return boxes.assign(type=boxes.get("type", types).astype("str").fillna(types))


def _read(boxes: pd.DataFrame | str | Path) -> pd.DataFrame:
    if isinstance(boxes, pd.DataFrame):
        return boxes
    if not isinstance(boxes, str | PathLike):
        raise GazeError(f"boxes must be a table or a path, not {type(boxes).__name__}.")
    path = Path(boxes).expanduser()
    if path.is_dir() or path.suffix.lower() == ".json":
        return read_annotations(path)
    return read_table(path, [name for id in ("stimulus", "label") for name in (id, *ALIASES[id])])


def _on_stimuli(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The areas under the study's own ids, and a copy on every stimulus of those that name none."""
    stimuli, given = study.stimuli.index, table["stimulus"]
    # A spreadsheet's merged cells leave the same gaps, under one stimulus after the other.
    above = given.ffill()[given.isna()].groupby(table["label"]).nunique()
    if (above > 1).any():
        raise GazeError(
            f"The area {above.idxmax()!r} has no stimulus, under several rows that have one. "
            "Give each row its stimulus, or * for all."
        )
    everywhere = given.isna() | (given.str.lower().isin(EVERY) & ~given.isin(stimuli))
    own = table[~everywhere].assign(stimulus=_study_ids(given[~everywhere], study))
    if len(own) and not own["stimulus"].isin(stimuli).any():
        raise GazeError(
            f"No box is on a stimulus of {study.name}: the boxes name stimuli like "
            f"{own['stimulus'].iloc[0]!r}, and the study like {stimuli[0]!r}."
        )
    shared = table[everywhere].drop(columns="stimulus")
    return pd.concat([own, stimuli.to_frame().merge(shared, how="cross")], ignore_index=True)


def _study_ids(given: pd.Series, study: Study) -> pd.Series:
    """The id that each name stands for: itself, or the one with that picture's name."""
    stimuli, names = study.stimuli.index, pd.Index(given.unique())
    found = pd.Series(positions_among(names, stimuli), names)
    # Two names for one id, such as old/a.png and new/a.png, are two pictures.
    found = found[found >= 0].drop_duplicates(keep=False)
    same = dict(zip(found.index, stimuli[found], strict=True))
    return given.map(lambda name: same.get(name, name)).astype("str")


def _as_shown(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Areas that were drawn on a picture's file, at the size that it was shown in."""
    drawn = table[FRAME].to_numpy(float)
    shown = study.stimuli[["width", "height"]].reindex(table["stimulus"]).to_numpy()
    zoom = np.nan_to_num(shown / drawn, nan=1)
    for row in np.flatnonzero(np.abs(zoom[:, 0] / zoom[:, 1] - 1) > SAME_ASPECT):
        raise GazeError(
            f"The areas of {table['stimulus'][row]!r} were drawn on {drawn[row, 0]:g} × "
            f"{drawn[row, 1]:g} pixels, and its size is {shown[row, 0]:g} × {shown[row, 1]:g}. "
            "Load the study with the picture's size, and its offset on the screen."
        )
    pairs = zip(table["points"], zoom, strict=True)
    points = [polygon and scale(polygon, *factors, origin=(0, 0)) for polygon, factors in pairs]
    corners = table[CORNERS] * np.tile(zoom, 2)
    return table.assign(**corners, points=pd.Series(points, dtype=object))
