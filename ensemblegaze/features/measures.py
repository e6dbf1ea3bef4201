"""One number for each scanpath: how many fixations, how long, how far apart, how central."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from ..errors import check_choice
from ..recipes import MEANINGS
from ..study import Study

# No saccade answers a stimulus this quickly, so the eye was already there.
UNDER_WAY_MS = 50


def scanpath_measures(study: Study, names: Sequence[str], time_unit_ms: float = 1) -> pd.DataFrame:
    """Measure each scanpath, with no fixation left out.

    Lengths are in diagonals of the stimulus, or of the area that holds 98% of the fixations if its
    size is unknown.

    Parameters
    ----------
    study
        From `load`.
    names
        The measures, from the keys of ``recipes.MEANINGS``, such as ``["count", "dispersion"]``.
    time_unit_ms
        The unit of times in the result: 1000 gives seconds.

    Returns
    -------
    DataFrame
        By viewer, stimulus and trial. A measure is NaN where it is undefined, and left out if the
        study lacks what it needs.

    References
    ----------
    Krejtz, Duchowski, Krejtz, Szarkowska and Kopacz (2016), Discerning ambient/focal attention
    with coefficient K, ACM Transactions on Applied Perception.
    """
    for name in names:
        check_choice("A measure", name, MEANINGS)
    measures = _Measures(study, time_unit_ms)
    with np.errstate(invalid="ignore", divide="ignore"):
        columns = {name: getattr(measures, name)() for name in names}
    defined = {name: values for name, values in columns.items() if not np.isnan(values).all()}
    return pd.DataFrame(defined, measures.paths.index)


class _Measures:
    """One method for each measure. Arrays run over the fixations in time order."""

    def __init__(self, study: Study, time_unit_ms: float) -> None:
        self.study, self.time_unit_ms = study, time_unit_ms
        self.paths = study.scanpaths()
        self.firsts = self.paths.starts[:-1]
        self.durations = self._column("duration_ms") / time_unit_ms
        self.first_onsets = self._column("onset_ms")[self.firsts]

    def count(self) -> np.ndarray:
        return self.paths.lengths.astype(float)

    def first_onset(self) -> np.ndarray:
        return self.first_onsets / (self.time_unit_ms if self.study.trial_start_known else np.nan)

    def total_duration(self) -> np.ndarray:
        return self.mean_duration() * self.count()

    def mean_duration(self) -> np.ndarray:
        return self._mean(self.durations)

    def duration_variance(self) -> np.ndarray:
        return self._variance(self.durations, ddof=0)

    def log_duration(self) -> np.ndarray:
        return self._mean(np.log(self.durations))

    def log_duration_sd(self) -> np.ndarray:
        return np.sqrt(self._variance(np.log(self.durations), ddof=1))

    def amplitude(self) -> np.ndarray:
        return self._mean(self._saccades)

    def dispersion(self) -> np.ndarray:
        return np.sqrt(sum(self._variance(values, ddof=1) for values in self._positions))

    def centre_distance(self) -> np.ndarray:
        x, y = self._positions
        return self._mean(np.sqrt(x * x + y * y))

    def ambient_focal(self) -> np.ndarray:
        both = np.isfinite(self.durations + self._saccades)
        if not both.any():
            return np.full(len(self.firsts), np.nan)
        duration, saccade = (
            (values - values[both].mean()) / values[both].std()
            for values in (self.durations, self._saccades)
        )
        return self._mean(duration - saccade)

    @cached_property
    def _positions(self) -> tuple[np.ndarray, np.ndarray]:
        """From the stimulus's centre, in diagonals. NaN for a fixation under way at onset.

        Where onsets count from the first fixation, that one may always have been under way.
        """
        points = np.array([self._column("x"), self._column("y")])
        points[:, self.firsts[self.first_onsets.round(6) < UNDER_WAY_MS]] = np.nan
        sizes = self.study.stimuli[["width", "height"]].reindex(self.paths.index.levels[1])
        size = sizes.to_numpy().T
        centre = size / 2
        unknown = np.isnan(size).any(axis=0)
        if unknown.any() and np.isfinite(points).any():
            low, middle, high = np.nanquantile(points, [0.01, 0.5, 0.99], axis=1)[..., None]
            size, centre = np.where(unknown, high - low, size), np.where(unknown, middle, centre)
        stimulus = self.paths.index.codes[1]
        points -= centre[:, stimulus].repeat(self.paths.lengths, axis=1)
        points /= np.hypot(*size)[stimulus].repeat(self.paths.lengths)
        # Without screening, lost gaze may lie thousands of pixels away, and would swamp a mean.
        x, y = points.clip(-1, 1)
        return x, y

    @cached_property
    def _saccades(self) -> np.ndarray:
        """The length of the saccade that follows each fixation."""
        dx, dy = (np.diff(values, append=np.nan) for values in self._positions)
        lengths = np.sqrt(dx * dx + dy * dy)
        lengths[self.paths.starts[1:] - 1] = np.nan
        return lengths

    def _column(self, name: str) -> np.ndarray:
        return self.study.fixations[name].to_numpy()[self.paths.rows]

    def _mean(self, values: np.ndarray, ddof: int = 0) -> np.ndarray:
        valid = np.isfinite(values)
        counts = np.add.reduceat(valid, self.firsts, dtype=np.int32) - ddof
        totals = np.add.reduceat(np.where(valid, values, 0), self.firsts)
        return np.where(counts > 0, totals / counts, np.nan)

    def _variance(self, values: np.ndarray, ddof: int) -> np.ndarray:
        return self._mean((values - self._mean(values).repeat(self.paths.lengths)) ** 2, ddof)
