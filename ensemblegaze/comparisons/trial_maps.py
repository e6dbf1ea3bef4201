"""What a comparison makes of the trials' `GazeMaps`."""

from collections.abc import Callable

import numpy as np

from ..features.effects import means_by
from ..features.where import CELLS, CHUNK, to_maps, to_waves
from ..study import Study

# Of what two viewers share on one stimulus, the part that they share on two different ones.
# It is 0.99 on aligned faces, and 0.35 to 0.94 on seven other real studies.
ALIGNED = 0.96


def free_of_count(roots: np.ndarray) -> np.ndarray:
    """Coefficients of the shares themselves, each cell weighed as in a χ² test.

    The root of a map of few fixations is lower on average than that of many, so fewer fixations
    alone would pass for looking elsewhere. The weights keep the peaks from ruling, as the root did.
    """
    parts = np.array_split(roots, -(-len(roots) // CHUNK))
    usual = sum((to_maps(part) ** 2).sum(axis=0) for part in parts) / len(roots)
    weights = 1 / np.sqrt(usual + 1 / CELLS**2)
    return np.concatenate([to_waves(to_maps(part) ** 2 * weights) for part in parts])


def one_layout(study: Study, roots: Callable[[], np.ndarray], stimulus: np.ndarray) -> bool:
    """Whether there is one stimulus, or several of one size that draw nearly the same gaze."""
    if not stimulus.any():
        return True
    one_size = len(study.stimuli[["width", "height"]].drop_duplicates()) == 1
    return one_size and _are_aligned(roots(), stimulus)


def _are_aligned(roots: np.ndarray, stimulus: np.ndarray) -> bool:
    """Whether two or more stimuli draw nearly the same gaze. `stimulus` numbers each trial's."""
    sizes, shapes = np.bincount(stimulus), roots[:, 1:]  # the first coefficient is only the level
    if not (repeated := sizes > 1).any():
        return False
    means, own = means_by(stimulus, shapes), means_by(stimulus, (shapes**2).sum(axis=1))
    energy, pairs = (means**2).sum(axis=1), len(sizes) * (len(sizes) - 1)
    same = np.mean((energy * sizes - own)[repeated] / (sizes[repeated] - 1))
    return bool(((means.sum(axis=0) ** 2).sum() - energy.sum()) / pairs >= ALIGNED * same)
