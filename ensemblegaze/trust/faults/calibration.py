"""Could a tracker's error explain where some viewers look?

A poor calibration shifts all of a viewer's gaze, another screen stretches it, and noise blurs it.
A real preference changes the mean and the spread of gaze too. But only a fault can be undone: once
it is, the difference between the viewers' maps is gone.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...features.placing.patterns import Patterns
from ...features.where import GazeMaps
from ...study import Study

SHIFT, SCALE, NOISE = FAULTS = ("constant_shift", "position_scale", "position_noise")


@dataclass(frozen=True)
class Calibration:
    study: Study  # screened

    @cached_property
    def _expected(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """By viewer, the mean and the variance of everyone's gaze on the stimuli that they saw."""
        table, points = self.study.fixations, self.study.fixations[["x", "y"]]
        both = pd.concat({"mean": points, "square": points**2}, axis=1)
        moments = both.groupby(table["stimulus"]).transform("mean").groupby(table["viewer"]).mean()
        return moments["mean"], moments["square"] - moments["mean"] ** 2

    @cached_property
    def sizes(self) -> dict[str, pd.DataFrame]:
        """For each fault, how large it would be for each viewer, in x and y."""
        own = self.study.fixations.groupby("viewer")[["x", "y"]]
        mean, variance = self._expected
        ratio = np.sqrt(own.var(ddof=0) / variance.clip(1e-9)).mean(axis=1).to_frame("both")
        excess = (own.var(ddof=0) - variance).mean(axis=1).to_frame("both")
        return {SHIFT: own.mean() - mean, SCALE: ratio, NOISE: excess}

    def explained(self, contrast: pd.Series, fault: str) -> float:
        """The share of a contrast's difference in maps that goes when the fault is undone."""
        viewer, points = self._viewers, self.study.fixations[["x", "y"]].to_numpy()
        size = {name: _fitted(sizes, contrast) for name, sizes in self.sizes.items()}
        if fault == NOISE:
            # Noise cannot be taken out, so the others get as much. Any noise hides some difference.
            lacking = size[NOISE].max() - size[NOISE][viewer]
            noise = np.random.default_rng(0).normal(size=points.shape)
            before = self._patterns(points + noise * np.sqrt(lacking.mean()))
            after = points + noise * np.sqrt(lacking)
        else:
            before, mean = self._as_recorded, self._expected[0].to_numpy()[viewer]
            stretch = size[SCALE].clip(1e-3)[viewer] if fault == SCALE else 1
            after = mean + (points - size[SHIFT][viewer] - mean) / stretch
        was = before.signal(contrast)
        if not (len(was) and was.sum() > 3 * was.std() * np.sqrt(len(was))):  # standard errors
            return 0.0
        return 1 - max(self._patterns(after).signal(contrast).sum(), 0) / was.sum()

    @cached_property
    def _viewers(self) -> np.ndarray:
        return self.sizes[SHIFT].index.get_indexer(self.study.fixations["viewer"])

    @cached_property
    def _as_recorded(self) -> Patterns:
        return self._patterns(self.study.fixations[["x", "y"]].to_numpy())

    def _patterns(self, points: np.ndarray) -> Patterns:
        return GazeMaps.of(self.study, points).patterns()


def _fitted(sizes: pd.DataFrame, contrast: pd.Series) -> np.ndarray:
    """The part of each viewer's fault that goes with the contrast."""
    along = contrast.reindex(sizes.index).fillna(contrast.mean())
    design = np.c_[np.ones(len(along)), along]
    return design @ np.linalg.lstsq(design, sizes.to_numpy())[0]
