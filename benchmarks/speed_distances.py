"""Scanpath distances through the public function, against one library for each."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import similaritymeasures
from dtaidistance import dtw_ndim
from scipy.spatial.distance import directed_hausdorff, squareform

import ensemblegaze as eg
from ensemblegaze.features.distances import METRICS
from ensemblegaze.io.datasets.catalogue import locate

from .harness import Case

RNG = np.random.default_rng(0)  # SciPy is slower if it has to make its own


def dtw(paths):
    return dtw_ndim.distance_matrix_fast(
        paths, compact=True, parallel=False, inner_dist="euclidean"
    )


def frechet(paths):
    return [similaritymeasures.frechet_dist(a, b) for a, b in combinations(paths, 2)]


def hausdorff(paths):
    return [
        max(directed_hausdorff(a, b, rng=RNG)[0], directed_hausdorff(b, a, rng=RNG)[0])
        for a, b in combinations(paths, 2)
    ]


def long_walks(viewers=15, stimuli=20, length=200):
    cells = pd.MultiIndex.from_product([range(viewers), range(stimuli)]).repeat(length)
    x, y = np.random.default_rng(0).uniform(0, 1000, (2, len(cells)))
    return eg.load(cells.to_frame(False, ["viewer", "stimulus"]).assign(x=x, y=y))


def share_of(study, every, columns):
    """A share of the stimuli, for a slow peer, and each one's scanpaths as ready-made arrays."""
    part = study.select(study.fixations["stimulus"].isin(study.stimuli.index[::every]))
    return part, {
        stimulus: [np.array(path[columns], order="C") for _, path in seen.groupby("viewer")]
        for stimulus, seen in part.fixations.groupby("stimulus")
    }


def scenes():
    if locate("mit1003"):
        return eg.load("mit1003"), "MIT1003"
    return eg.simulate(15, 1003), "15 × 1,003, simulated"


def compare(study, name, metric, peer, against, target, every=1):
    part, arrays = share_of(study, every, ["x", "y"])

    def check(ours, theirs):
        ours = ours if every == 1 else eg.scanpath_distances(part, metric)
        np.testing.assert_allclose(ours, squareform(theirs), rtol=1e-9)

    return Case(
        f"{METRICS[metric]}, {name}",
        against,
        partial(eg.scanpath_distances, study, metric),
        lambda: np.mean([peer(paths) for paths in arrays.values()], axis=0),
        check,
        target,
        len(arrays) / len(study.stimuli),
    )


def cases():
    study, name = scenes()
    yield compare(study, name, "dtw", dtw, "dtaidistance", 2)
    yield compare(study, name, "frechet", frechet, "similaritymeasures", 100, every=10)
    yield compare(study, name, "hausdorff", hausdorff, "SciPy", 40, every=5)
    study, name = long_walks(), "200 fixations"
    yield compare(study, name, "dtw", dtw, "dtaidistance", 2)
    yield compare(long_walks(6, 1), name, "frechet", frechet, "similaritymeasures", 2)
    yield compare(study, name, "hausdorff", hausdorff, "SciPy", 2)
