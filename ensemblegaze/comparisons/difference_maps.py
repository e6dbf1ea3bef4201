"""Where gaze differs: difference maps, with clusters corrected over all that was searched."""

from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
import pandas as pd

from ..errors import GazeError
from ..parallel import spread
from ..results import Shown
from ..stats.clusters import MapTest, find_clusters
from ..stats.design import Design
from ..stats.relabelling import ALPHA, p_values
from ..stats.unit_maps import TrialGaze
from ..stats.wording import p_text
from ..words import counted, plain

POOLED = "all stimuli"
MOST_TELLING = 3  # stimuli whose maps are kept: one row of a figure
CLUSTER_COLUMNS = ["stimulus", "cluster", "contrast", "difference", "x", "y", "area_px", "mass"]


@dataclass(frozen=True, eq=False, repr=False)
class DifferenceMaps(Shown):
    """One term's maps: pooled over the stimuli, or of the most telling ones.

    Attributes
    ----------
    cells
        By stimulus, y and x: the ``difference`` in per cent of a trial's gaze, ``F``, and the
        number of the cell's ``cluster``, or 0.
    clusters
        By stimulus and cluster, strongest first: the ``contrast`` that differs most there, its
        summed ``difference``, the peak's ``x`` and ``y``, ``area_px``, ``mass`` and ``p``. The p is
        corrected over all cells of all the stimuli that were searched.
    contrasts
        By stimulus, what its difference is of: the contrast of the significant cluster with the
        largest difference, or else of the strongest.
    searched
        The number of maps that were tested.
    """

    term: str
    cells: pd.DataFrame
    clusters: pd.DataFrame
    contrasts: dict[str, str]
    searched: int
    pooled: bool
    smoothing: float

    @property
    def difference(self) -> pd.DataFrame:
        """The difference as pictures: (stimulus, y) × x."""
        return self.cells["difference"].unstack("x").loc[list(self.contrasts)]

    def summary(self) -> str:
        about = " × ".join(map(plain, self.term.split(":")))
        if not self.searched:
            return f"No single stimulus was seen by enough viewers for a map of {about}."
        found = self.clusters[self.clusters["p"] <= ALPHA]
        place = (
            "On the pooled map"
            if self.pooled
            else f"In the maps of {counted(self.searched, 'stimulus')}"
        )
        if found.empty:
            return f"{place}, no patch stood out for {about} after correction."
        (stimulus, _), top = next(_most_telling_first(found).iterrows())
        text = f"{place}, {counted(len(found), 'patch')} stood out for {about} after correction"
        if not self.pooled:
            text += f", on {len(found.index.unique('stimulus')):,} of them"
        return (
            f"{text}. The largest difference lay around x = {top['x']:.0f}, y = {top['y']:.0f} px"
            f"{'' if self.pooled else f' on {stimulus}'} ({top['contrast']}: "
            f"{top['difference']:+.1f} percentage points of gaze, {p_text(top['p'])})."
        ).replace(": -", ": −")

    def details(self) -> pd.DataFrame:
        return self.clusters.head(10)


@dataclass(frozen=True)
class _Map:
    """One map's tests, one for each way, and what they found."""

    tests: list[MapTest]
    labels: np.ndarray
    masses: np.ndarray  # ways × clusters
    differences: dict[str, np.ndarray]  # by contrast: the cells


def difference_maps(
    design: Design, term: str, gaze: TrialGaze, pooled: bool, permutations: int, seed: int
) -> DifferenceMaps:
    """Test one pooled map, or the map of each stimulus. `gaze` has the design's trials."""
    names = [name for name, varies in design.varies.items() if varies != "between stimuli"]
    stimuli = design.trials.groupby("stimulus").indices

    def on_stimulus(part: tuple[pd.DataFrame, TrialGaze]) -> _Map | None:
        # A column that varies within viewers may, on one stimulus, vary between them.
        try:
            own = Design.of(part[0], names, like=design)
        except GazeError:
            return None
        with joblib.parallel_config(n_jobs=1):
            return _test(own, term, part[1], permutations, seed)

    if pooled:
        maps = {POOLED: _test(design, term, gaze, permutations, seed)}
    else:
        parts = [(design.trials.iloc[rows], gaze.take(rows)) for rows in stimuli.values()]
        tested = zip(stimuli, spread(on_stimulus, parts, "Testing maps"), strict=True)
        maps = {name: found for name, found in tested if found}

    index, rows, p = gaze.grid.index, [], []
    nulls = np.max([[t.null for t in found.tests] for found in maps.values()], axis=0, initial=0)
    for name, found in maps.items():
        rows += [(name, *row) for row in _describe(found, index, gaze.grid.cell)]
        p += list(
            np.max(
                [p_values(m, n[:, None]) for m, n in zip(found.masses, nulls, strict=True)], axis=0
            )
        )
    clusters = pd.DataFrame(rows, columns=CLUSTER_COLUMNS).assign(p=np.array(p, float))
    clusters = clusters.sort_values(["p", "mass"], ascending=[True, False])
    leaders = _most_telling_first(clusters).drop_duplicates("stimulus")
    leading = dict(leaders[["stimulus", "contrast"]].to_numpy())
    telling = list(dict.fromkeys([*leading, *maps]))[:MOST_TELLING]
    contrasts = {name: leading.get(name, next(iter(maps[name].differences))) for name in telling}
    cells = {name: _cells(maps[name], contrast, index) for name, contrast in contrasts.items()}
    none = {POOLED: pd.DataFrame(columns=["difference", "F", "cluster"], index=index[:0])}
    return DifferenceMaps(
        term,
        pd.concat(cells or none, names=["stimulus"]),
        clusters.set_index(["stimulus", "cluster"]),
        contrasts,
        len(maps),
        pooled,
        gaze.grid.smoothing,
    )


def _most_telling_first(clusters: pd.DataFrame) -> pd.DataFrame:
    """Significant clusters by the size of their difference, and then the others as they stand.

    The maps that are kept and the summary both follow this order, so they speak of one contrast.
    """
    size = clusters["difference"].abs().where(clusters["p"] <= ALPHA, 0)
    return clusters.iloc[np.argsort(-size.to_numpy(float), kind="stable")]


def _test(design: Design, term: str, gaze: TrialGaze, permutations: int, seed: int) -> _Map:
    tests, differences, searched = [], {}, gaze.looked_at
    for way in reversed(design.ways[term]):  # so that the differences are those over viewers
        (maps, inflation), hypothesis = gaze.scores(way), way.hypothesis.among(way.present)
        draws = way.relabellings(permutations, seed).among(way.present)
        tests.append(MapTest.of(maps, hypothesis, draws, searched, inflation))
        differences = {name: own.ravel() for name, own in way.differences(maps).items()}
    return _Map(tests, *find_clusters(tests), differences)


def _describe(found: _Map, index: pd.MultiIndex, cell: float) -> list[tuple[Any, ...]]:
    labels, contrasts, rows = found.labels.ravel(), list(found.differences), []
    differences, centres = np.array(list(found.differences.values())), index.values
    for number, mass in enumerate(found.masses.min(axis=0), 1):
        inside = np.flatnonzero(labels == number)
        largest = np.abs(differences[:, inside]).sum(axis=1).argmax()
        own = differences[largest, inside]
        y, x = centres[inside[np.abs(own).argmax()]]
        rows.append((number, contrasts[largest], own.sum(), x, y, len(inside) * cell**2, mass))
    return rows


def _cells(found: _Map, contrast: str, index: pd.MultiIndex) -> pd.DataFrame:
    f = np.abs([test.f for test in found.tests]).min(axis=0)
    columns = {"difference": found.differences[contrast], "F": f, "cluster": found.labels}
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)
