"""Studies whose viewers have traits that we choose, to try the verdict on."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..study import Study
from .scenes import in_groups

TRAITS = 5
SIDE = 1200  # of a stimulus, in pixels
Rng = np.random.Generator


def _arc(rng: Rng, viewers: int, share: float) -> np.ndarray:
    """Evenly along a part of a circle, in the first two traits."""
    angle = rng.uniform(0, 2 * np.pi * share, viewers)
    traits = np.zeros((viewers, TRAITS))
    traits[:, :2] = 3 * np.c_[np.cos(angle), np.sin(angle)]
    return traits - traits.mean(axis=0)


def _floor_and_ceiling(rng: Rng, viewers: int) -> np.ndarray:
    """A fifth of the viewers are at each end of one strong trait."""
    traits = rng.normal(size=(viewers, TRAITS))
    traits[:, 1] = 3 * traits[:, 1].clip(-0.84, 0.84)
    return traits


CONTINUA: dict[str, Callable[[Rng, int], np.ndarray]] = {
    "Gaussian": lambda rng, n: rng.normal(size=(n, TRAITS)),
    "skewed": lambda rng, n: (rng.lognormal(0, 0.75, (n, TRAITS)) - 1.3) / 1.15,
    "heavy-tailed": lambda rng, n: rng.standard_t(3, (n, TRAITS)) / 3**0.5,
    "flat": lambda rng, n: rng.uniform(-(3**0.5), 3**0.5, (n, TRAITS)),
    "half circle": lambda rng, n: _arc(rng, n, 1 / 2),
    "three quarters of a circle": lambda rng, n: _arc(rng, n, 3 / 4),
    "floor and ceiling": _floor_and_ceiling,
}


def grouped(
    rng: Rng,
    viewers: int,
    distance: float,
    shares: Sequence[float] = (0.5, 0.5),
    in_line: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """Traits of groups `distance` apart along random directions, with unit variance all round."""
    group = in_groups(viewers, shares)
    centres = np.eye(len(shares), TRAITS) * distance / 2**0.5
    if in_line:
        centres = np.outer(range(len(shares)), np.eye(TRAITS)[0]) * distance
    rotation = np.linalg.qr(rng.normal(size=(TRAITS, TRAITS)))[0]
    centres = (centres - centres.mean(axis=0)) @ rotation
    return centres[group] + rng.normal(size=(viewers, TRAITS)), group


def study_of(traits: np.ndarray, rng: Rng, stimuli: int = 40) -> Study:
    """Simulate viewers whose traits you choose.

    Parameters
    ----------
    traits
        A row for each viewer, in SDs. Its five columns set the number of fixations, their typical
        duration, its variability, the distance from the centre and the spread.
    rng
        A NumPy random generator, such as ``np.random.default_rng(0)``.
    stimuli
        How many stimuli each viewer sees.
    """
    viewer, stimulus = np.divmod(np.arange(len(traits) * stimuli), stimuli)
    cell = traits[viewer] + rng.normal(0, 0.7, (stimuli, TRAITS))[stimulus]
    counts = rng.normal(13 + cell[:, 0], 1).round().clip(2).astype(int)
    angle = rng.uniform(0, 2 * np.pi, len(cell))
    centres = (220 + 20 * cell[:, [3]]) * np.c_[np.cos(angle), np.sin(angle)] + SIDE / 2
    row = np.repeat(np.arange(len(cell)), counts)
    points = rng.normal(centres[row], 60 * np.exp(0.1 * cell[row][:, [4]]))
    durations = rng.lognormal(5.7 + 0.08 * cell[row, 1], 0.3 * np.exp(0.1 * cell[row, 2]))
    table = pd.DataFrame(
        {
            "viewer": pd.Index([f"v{i:04}" for i in range(len(traits))])[viewer[row]],
            "stimulus": pd.Index([f"s{i:03}" for i in range(stimuli)])[stimulus[row]],
            "x": points[:, 0],
            "y": points[:, 1],
            "duration_ms": durations,
        }
    )
    sizes = pd.DataFrame({"width": SIDE, "height": SIDE}, table["stimulus"].unique())
    return Study.build(table, sizes, name="population", simulated=True)


def with_viewers_shuffled(study: Study, rng: Rng) -> Study:
    """Deal each stimulus's scanpaths to its viewers at random."""
    cells = study.fixations[["viewer", "stimulus"]].drop_duplicates()
    cells["dealt"] = cells.groupby("stimulus")["viewer"].transform(rng.permutation)
    table = study.fixations.merge(cells).assign(viewer=lambda table: table.pop("dealt"))
    return Study.build(table, study.stimuli, name=study.name)


def study_of_preferences(preferences: np.ndarray, rng: Rng, stimuli: int = 40) -> Study:
    """Simulate viewers who divide their gaze between two targets, placed anew on each stimulus.

    Parameters
    ----------
    preferences
        Each viewer's share of fixations on the first target, from 0 to 1.
    rng, stimuli
        As in `study_of`.
    """
    study = study_of(rng.normal(size=(len(preferences), TRAITS)), rng, stimuli)
    viewer, stimulus = (pd.factorize(study.fixations[name])[0] for name in ("viewer", "stimulus"))
    angle = rng.uniform(0, 2 * np.pi, (stimuli, 1)) + np.array([0, np.pi])
    targets = SIDE / 2 + rng.uniform(150, 400, (stimuli, 1, 1)) * np.stack(
        [np.cos(angle), np.sin(angle)], -1
    )
    second = (rng.random(len(viewer)) > preferences[viewer]).astype(int)
    x, y = rng.normal(targets[stimulus, second], 50).T
    return replace(study, fixations=study.fixations.assign(x=x, y=y))
