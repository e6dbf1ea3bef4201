"""Where viewers look: a map of each scanpath, on any stimuli, with no boxes or regions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ..errors import GazeError
from ..study import Study
from .effects import codes_of, means_by
from .maps import cell_of, smoothed_maps
from .measures import UNDER_WAY_MS
from .placing.patterns import Patterns

CELLS = 20  # along each side of the frame
SIGMA = 0.04  # of the frame's diagonal: a degree or so, and more than a tracker's error
WAVES = 12  # cosines kept along each side. The smoothing leaves 1% of the power in shorter ones
_ANGLES = np.pi * np.outer(np.arange(CELLS) + 0.5, np.arange(WAVES)) / CELLS
COSINES = (np.cos(_ANGLES) / np.linalg.norm(np.cos(_ANGLES), axis=0)).astype(np.float32)
CHUNK = 500  # maps smoothed at a time, which fit in the processor's cache
LEAST_LAYOUTS = 8  # with fewer stimuli, a viewer's repeated trials stand in for more


@dataclass(frozen=True)
class GazeMaps:
    """The root of each scanpath's smoothed share of fixations, so that no one peak rules.

    A map is kept as its `WAVES` × `WAVES` cosine coefficients, whose products are the map's own.
    """

    scanpaths: pd.MultiIndex
    values: np.ndarray  # scanpaths × coefficients
    means: pd.DataFrame  # by scanpath: mean_x and mean_y, as shares of the frame
    frames: pd.DataFrame  # by stimulus: the map's left, top, width and height in pixels

    @classmethod
    def of(cls, study: Study, moved: np.ndarray | None = None) -> "GazeMaps":
        """Of a screened study. A first fixation that was under way at onset is left out.

        `moved` has other positions for its fixations. Their maps are compared without the root, so
        that they do not depend on the number of fixations.
        """
        paths = study.scanpaths()
        points = study.fixations[["x", "y"]].to_numpy() if moved is None else moved
        firsts = paths.starts[:-1]
        early = study.fixations["onset_ms"].to_numpy()[paths.rows[firsts]].round(6) < UNDER_WAY_MS
        counted = np.ones(len(points), bool)
        counted[firsts[early & (paths.lengths > 1)]] = False
        points, owner = points[paths.rows[counted]], paths.owner[counted]
        stimulus = paths.index.codes[1][owner]
        frames = _frames(study.stimuli.loc[paths.index.levels[1]], points, stimulus)
        corner, size = np.hsplit(frames.to_numpy()[stimulus], 2)
        places = ((points - corner) / size).clip(0, 1)
        width, height = frames[["width", "height"]].median()
        sigma = SIGMA * CELLS * np.hypot(width, height) / np.array([height, width])
        values = _waves(places, owner, tuple(sigma), root=moved is None)
        means = pd.DataFrame(means_by(owner, places), paths.index, ["mean_x", "mean_y"])
        return cls(paths.index, values, means, frames)

    @cached_property
    def layouts(self) -> np.ndarray:
        """Each scanpath's layout: its stimulus or, with few of those, a share of its trials."""
        viewer, stimulus = (self.scanpaths.codes[level].astype(int) for level in (0, 1))
        trials = pd.Series(stimulus).groupby([viewer, stimulus])
        seen = np.median(np.bincount(trials.size().index.get_level_values(0)))
        parts = int(min(np.ceil(LEAST_LAYOUTS / seen), trials.size().median()))
        return stimulus * parts + trials.cumcount().to_numpy() % parts

    def patterns(self, keep: np.ndarray | slice = slice(None)) -> Patterns:
        """How each viewer departs from the rest on each layout, in the scanpaths that are kept."""
        viewer, ids = codes_of(self.scanpaths, "viewer")
        return Patterns.of(ids, viewer[keep], self.layouts[keep], self.values[keep])


def difference_maps(study: Study, contrasts: pd.DataFrame, count: int = 3) -> pd.Series:
    """What some contrasts between viewers look like, on the stimuli that show each most.

    Parameters
    ----------
    study
        Screened.
    contrasts
        Viewers × contrasts: a score, or 1 for the members of a group and 0 for the others.
    count
        Of stimuli for each contrast.

    Returns
    -------
    Series
        By contrast, stimulus, y and x: the change in a cell's percentage of a scanpath's fixations
        with each unit of the contrast.
    """
    maps = GazeMaps.of(study)
    viewer, ids = codes_of(maps.scanpaths, "viewer")
    stimulus, stimuli = maps.scanpaths.codes[1], maps.scanpaths.levels[1]
    patterns, tables = Patterns.of(ids, viewer, stimulus, maps.values), {}
    for name, contrast in contrasts.items():
        signal = patterns.signal(contrast)
        for number in np.argsort(-signal, kind="stable")[: min(count, (signal > 0).sum())]:
            on = stimulus == number
            shares = to_maps(maps.values[on]).reshape(on.sum(), -1) ** 2
            [slope] = Patterns.of(ids, viewer[on], 0 * viewer[on], shares).slopes(contrast)
            left, top, width, height = maps.frames.iloc[number]
            middles = (np.arange(CELLS) + 0.5) / CELLS
            places = [(top + height * middles).round(2), (left + width * middles).round(2)]
            tables[name, stimuli[number]] = pd.Series(
                100.0 * slope, pd.MultiIndex.from_product(places)
            )
    if not tables:
        raise GazeError("No stimulus shows a difference in where these viewers look.")
    return pd.concat(tables, names=["contrast", "stimulus", "y", "x"]).rename("difference")


def to_waves(maps: np.ndarray) -> np.ndarray:
    across = (maps.reshape(-1, CELLS) @ COSINES).reshape(len(maps), CELLS, WAVES)
    return (COSINES.T @ across).reshape(len(maps), -1)


def to_maps(waves: np.ndarray) -> np.ndarray:
    """Maps × rows × columns, from their coefficients."""
    return COSINES @ waves.reshape(-1, WAVES, WAVES) @ COSINES.T


def _waves(places: np.ndarray, owner: np.ndarray, sigma: tuple, root: bool) -> np.ndarray:
    """A scanpath meets few cells, so its map is quickest as a sum of those cells' own maps."""
    grid, lengths = (CELLS, CELLS), np.bincount(owner)
    middles = (np.indices(grid)[::-1].reshape(2, -1).T + 0.5) / CELLS
    of_cells = smoothed_maps(middles, np.arange(CELLS**2), grid, sigma).astype(np.float32)
    shares = (1 / lengths).astype(np.float32)[owner]
    met = sparse.csr_array(
        (shares, cell_of(places, grid), np.r_[0, lengths.cumsum()]), (len(lengths), CELLS**2)
    )
    if not root:
        return met @ to_waves(of_cells)
    flat = of_cells.reshape(CELLS**2, -1)
    chunks = (met[first : first + CHUNK] @ flat for first in range(0, len(lengths), CHUNK))
    return np.vstack([to_waves(np.sqrt(maps)) for maps in chunks])


def _frames(stimuli: pd.DataFrame, points: np.ndarray, stimulus: np.ndarray) -> pd.DataFrame:
    """The part that holds the gaze: the same share of each stimulus, whatever its size."""
    sizes = stimuli[["width", "height"]]
    sizes = sizes.fillna(sizes.median()).fillna(1).to_numpy()
    low, high = np.quantile(points / sizes[stimulus], [0.005, 0.995], axis=0)
    # Gaze along one line still needs a frame with two sides.
    extent = (high - low) * np.median(sizes, axis=0)
    extent = extent.clip(extent.max() / 4 or 1) / np.median(sizes, axis=0)
    frames = np.c_[(low + high - extent) / 2 * sizes, extent * sizes]
    return pd.DataFrame(frames, stimuli.index, ["left", "top", "width", "height"])
