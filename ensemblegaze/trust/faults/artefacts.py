"""Do groups or scores merely follow the quality of the recording?"""

from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from ...features.placing.eligibility import without
from ...recipes import ROBUST
from ...results import Grouping
from ...screening import apply_exclusions
from ...study import Axis, Study
from ...words import listed
from .calibration import FAULTS, NOISE, SCALE, SHIFT, Calibration
from .quality import SIGNS, data_quality, uneven
from .trial_conditions import counterbalanced_lists

FOLLOWS = 0.7  # the correlation from which half of a sign's variance goes with the result
BY_CHANCE = 0.005  # its p must be below this too, since ten signs are tried, often on few viewers
# A fault of position is hard to tell from a preference, so undoing it must remove nearly all of the
# difference. Simulated faults reach 0.98, and the real groups of the development data 0.5 at most.
EXPLAINS = 0.85
# The least correlation with each. Noise adds little to the spread of gaze, which varies anyway.
GOES_WITH = {SHIFT: FOLLOWS, SCALE: 0.85, NOISE: 0.3}
WORDS = {name: sign.words for name, sign in SIGNS.items()} | {
    "counterbalancing": "which stimuli each viewer met in which condition",
    SHIFT: "a constant shift of all gaze",
    NOISE: "how much all gaze is blurred, as by a noisy tracker",
    SCALE: "a stretching of all gaze, as on another screen",
}


class Suspects:
    """A study's signs of data quality, measured once for all the results that are checked."""

    def __init__(self, study: Study, axis: Axis) -> None:
        self.study, self.axis = study, axis

    @cached_property
    def quality(self) -> pd.DataFrame:
        return data_quality(self.study, self.axis)

    @cached_property
    def lists(self) -> list[pd.DataFrame]:
        return counterbalanced_lists(self.study)

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration(apply_exclusions(self.study, ROBUST, "viewers")[0])

    def followed(self, result: pd.Series) -> dict[str, float]:
        """The signs that labels (integers) or scores follow, by correlation, strongest first."""
        grouped = pd.api.types.is_integer_dtype(result)
        contrasts = pd.get_dummies(result, dtype=float) if grouped else result.to_frame()
        quality = self.quality.reindex(result.index)
        found = {name: _follows(contrasts, quality[name]) for name in uneven(quality)}
        if self.axis == "viewers":
            tried = product(self.lists, contrasts.items())
            found["counterbalancing"] = max(
                (_follows(lists, c) for lists, (_, c) in tried), default=0
            )
            # On one layout, any graded difference in spread looks like noise or a stretch.
            found |= self._position_fault(contrasts, FAULTS if grouped else (SHIFT,))
        return dict(sorted(((n, r) for n, r in found.items() if r), key=lambda pair: -pair[1]))

    def _position_fault(self, contrasts: pd.DataFrame, faults: tuple[str, ...]) -> dict[str, float]:
        """The simplest fault that explains a contrast, if any does."""
        for fault, (_, contrast) in product(faults, contrasts.items()):
            r = _follows(self.calibration.sizes[fault], contrast, GOES_WITH[fault], by_chance=1)
            if r and self.calibration.explained(contrast, fault) >= EXPLAINS:
                return {fault: r}
        return {}


def doubt(groups: Grouping) -> str:
    """A sentence if a grouping follows data quality, or else nothing."""
    if groups.k == 1 or groups.labels.index.nlevels > 1:
        return ""
    study = without(groups.study, groups.axis, dict(groups.set_aside))
    return warning("These groups", Suspects(study, groups.axis).followed(groups.labels))


def warning(subject: str, followed: dict[str, float]) -> str:
    if not followed:
        return ""
    signs = listed([f"with {WORDS[name]} (r = {r:.2f})" for name, r in followed.items()])
    if "counterbalancing" in followed:
        return (
            f"{subject} may merely follow the design: they go {signs}, as when "
            "counterbalanced lists show different pictures under one name."
        )
    though = ""
    if followed.keys() <= {"trial_length_ms", "recorded_time_ms"}:
        though = ", though a task can change how long trials last"
    elif followed.keys() <= set(FAULTS):
        though = ", though a real preference can look the same"
    return f"{subject} may merely track data quality: they go {signs}{though}."


def _follows(
    predictors: pd.DataFrame,
    values: pd.Series,
    least: float = FOLLOWS,
    by_chance: float = BY_CHANCE,
) -> float:
    """The multiple correlation, if it is strong and no accident. Otherwise 0."""
    table = pd.concat([values, predictors], axis=1, join="inner").dropna().to_numpy(float)
    table = table - table.mean(axis=0) if len(table) else table
    target, columns = table[:, 0], table[:, 1:]
    weights, _, rank, _ = np.linalg.lstsq(columns, target, rcond=1e-9)
    left = len(target) - 1 - rank
    if not (rank and left > 0 and target.any()):
        return 0.0
    share = min((columns @ weights) @ target / (target @ target), 1 - 1e-12)
    p = fdtrc(rank, left, share / rank / ((1 - share) / left))
    return float(np.sqrt(share)) if share >= least**2 and p <= by_chance else 0.0
