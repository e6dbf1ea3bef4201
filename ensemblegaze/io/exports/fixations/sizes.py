"""The size of the screen and of each stimulus, and which of them the file states."""

from pathlib import Path

import numpy as np
import pandas as pd

from ....errors import GazeError, looked_in
from ...advice import named
from ...options import Options, Pair
from ...pictures import describe_pictures
from ..profiles import SCREEN, SIDES
from ..roles.rows import Rows
from ..runs import changes
from ..sheets.sheet import listing

LEAST_SCREEN_PX = 200  # a smaller side is in centimetres or degrees
LEAST_SIDE_PX = 16  # a stimulus's size up to this is in the positions' own unit


def describe_stimuli(stimuli: pd.DataFrame, options: Options, screen: Pair | None) -> pd.DataFrame:
    """Sizes come from `size`, the images, the file or the screen, in that order."""
    stimuli = stimuli.copy()
    if options.images:
        found = _pictures(stimuli.index, options.images)
        stimuli["image"] = found["image"]
        stimuli.update(found[SIDES])
    if options.size:
        stimuli[SIDES] = options.size
    if screen and not options.offset:
        stimuli = stimuli.fillna(dict(zip(SIDES, screen, strict=True)))
    return stimuli


def stated_sizes(rows: Rows) -> pd.DataFrame:
    """By stimulus, the size that the file gives for most viewers."""
    table = rows.table
    seen = table["stimulus"][changes(table[["stimulus"]])].dropna().unique().astype("str")
    sizes = pd.DataFrame(np.nan, seen, [*SIDES, "image"])
    if set(SIDES) <= rows.roles.keys():
        stated = _by_viewers(table, ["stimulus", *SIDES], LEAST_SIDE_PX)
        usual = stated.drop_duplicates("stimulus").astype({"stimulus": "str"})
        sizes.update(usual.set_index("stimulus"))
    return sizes


def stated_screen(rows: Rows) -> Pair | None:
    """The screen of most viewers, unless `size` is that of some others."""
    if not rows.table["screen_width"].notna().any():
        return None
    screens = list(map(tuple, _by_viewers(rows.table, SCREEN, LEAST_SCREEN_PX).to_numpy().tolist()))
    return rows.options.size if rows.options.size in screens else next(iter(screens), None)


def size_of_each(table: pd.DataFrame, stimuli: pd.DataFrame) -> np.ndarray:
    """The width and height of each row's stimulus."""
    codes, seen = pd.factorize(table["stimulus"])
    sizes = stimuli[SIDES].reindex([*seen, None]).to_numpy(float)
    return sizes[codes]


def _by_viewers(table: pd.DataFrame, columns: list[str], least: float) -> pd.DataFrame:
    """The values of columns that end in two sides: those of most viewers first, then the larger."""
    stated = table[["viewer", *columns]]
    stated = stated[changes(stated) & (stated[columns[-2:]] > least).all(axis=1)].drop_duplicates()
    counts = stated.groupby(columns).size().reset_index(name="viewers")
    return counts.sort_values(["viewers", *columns[-2:]], ascending=False)[columns]


def _pictures(names: pd.Index, images: Path) -> pd.DataFrame:
    if images.is_file():  # one picture stands for every stimulus, as an average face does
        found = describe_pictures([images.name], images.parent)
        found = found.iloc[[0] * len(names)].set_axis(names) if len(found) else found
    elif images.is_dir():
        found = describe_pictures(names, images)
    else:
        raise GazeError(
            f"{named('images')} names {images}, which does not exist.{looked_in(images)}"
        )
    if found.empty:
        raise GazeError(f"No picture in {images} is named as a stimulus is: {listing(names, 3)}.")
    return found
