"""How far apart two viewers' scanpaths on the same stimulus are (the paper's E1)."""

from math import comb
from typing import Any

import numpy as np
import pandas as pd

from ..errors import GazeError
from ..parallel import spread
from ..recipes import Recipe, get_recipe
from ..screening import apply_exclusions
from ..study import Study, check_study
from .metrics import METRICS as METRICS
from .metrics import NAMES, Metric, in_batches

BLOCK_WORK = 2e7  # pairs of fixations that make a thread worth starting
# A fixation is about five letters of ScanMatch. Each block would make all density maps anew.
RELATIVE_WORK = {"scanmatch": 25, "density": 0}
MOST_BLOCKS = 256  # enough to keep any machine's cores busy
MOST_GAPS = 0.2  # of the viewer pairs may be estimated; with more, the estimates set the groups
MOST_ENTRIES = 2e8  # of a result per stimulus: 1.6 GB


def scanpath_distances(
    study: Study, metric: str = "dtw", *, per_stimulus: bool = False, **options: Any
) -> pd.DataFrame:
    """The distance between each two viewers' scanpaths, averaged over the stimuli that both saw.

    Every fixation takes part. Repeated trials are averaged within their stimulus first. Two
    viewers with nothing to compare get NaN, never 0.

    Parameters
    ----------
    metric
        ``"euclidean"`` (over the shorter scanpath's length), ``"frechet"``, ``"hausdorff"`` and
        ``"dtw"`` are in pixels. ``"sbtded"`` runs from 0 to 1. ``"multimatch_shape"`` (also
        ``_direction``, ``_length``, ``_position`` and ``_duration``), ``"scanmatch"`` and
        ``"density"`` (the maps' correlation) are 1 − similarity. Scanpaths that a metric cannot
        take, such as short ones, are counted in ``attrs["left_out"]``.
    per_stimulus
        Keep the stimuli apart: ``result.loc[stimulus]`` is then viewers × viewers.
    **options
        For MultiMatch, ``simplify``. For ScanMatch, ``grid``, ``threshold``, ``gap`` and
        ``bin_ms``. For density maps, ``sigma``. ``docs/distances.md`` has their meanings.

    Returns
    -------
    DataFrame
        Viewers × viewers.

    References
    ----------
    Gnanaraj, Sreevalsan-Nair, Ansari and Rajaraman (2026), arXiv:2606.30035, experiment E1.
    Zanca et al. (2018), FixaTons, arXiv:1802.02534, for SBTDED.
    Dewhurst et al. (2012), Behavior Research Methods 44, 1079-1100, for MultiMatch.
    Cristino, Mathôt, Theeuwes and Gilchrist (2010), the same journal, 42, 692-700, for ScanMatch.

    Examples
    --------
    >>> walks = pd.DataFrame({"viewer": list("aabb"), "x": [0, 10, 3, 10], "y": [0, 0, 4, 2]})
    >>> float(scanpath_distances(Study.build(walks), "dtw").loc["a", "b"])
    7.0
    """
    from . import _distances

    check_study(study)
    scanpaths = study.scanpaths()
    measure = Metric(study, scanpaths, metric, options)
    viewers, stimuli = scanpaths.index.levels[:2]
    viewer, stimulus = (codes.astype(int) for codes in scanpaths.index.codes[:2])
    shape = (len(stimuli) if per_stimulus else 1, len(viewers), len(viewers))
    if per_stimulus and np.prod(shape) > MOST_ENTRIES:
        raise GazeError(
            f"Distances per stimulus would be {' × '.join(map(str, shape))} numbers. "
            "Take fewer stimuli or viewers with study.select."
        )
    order = np.argsort(stimulus, kind="stable")
    order = order[measure.usable[order]]
    viewer, stimulus, distances = viewer[order], stimulus[order], measure.among(order)
    layer = stimulus if per_stimulus else np.zeros_like(stimulus)
    _, cell, trials = np.unique(
        stimulus * len(viewers) + viewer, return_inverse=True, return_counts=True
    )
    # Each scanpath meets those of the later viewers on its stimulus.
    ends = np.bincount(stimulus).cumsum()[stimulus]
    spans = np.column_stack([np.arange(len(order)), trials.cumsum()[cell], ends])
    fixation_pairs = (np.bincount(stimulus, scanpaths.lengths[order]) ** 2).sum() / 2
    work = fixation_pairs * RELATIVE_WORK.get(measure.family, 1)
    blocks = int(np.clip(work / BLOCK_WORK, 1, min(len(viewers), MOST_BLOCKS)))
    place, share = np.column_stack([layer, viewer // blocks, viewer]), 1 / trials[cell]

    def mean_rows(block: int) -> np.ndarray:
        total, weight = sums = np.zeros((2, shape[0], len(viewers[block::blocks]), shape[2]))
        for batch in in_batches(spans[viewer % blocks == block]):
            _distances.add_up(distances(batch), batch, place, share, sums)
        return np.divide(total, weight, out=np.full_like(total, np.nan), where=weight > 0)

    means = np.empty(shape)
    for block, part in enumerate(spread(mean_rows, range(blocks), NAMES[metric])):
        means[:, block::blocks] = part
    means = np.fmax(means, means.swapaxes(1, 2))
    itself = viewer if per_stimulus else np.arange(len(viewers))
    means[layer if per_stimulus else 0, itself, itself] = 0
    index = pd.MultiIndex.from_product([stimuli, viewers]) if per_stimulus else viewers
    result = pd.DataFrame(means.reshape(len(index), -1), index, viewers, copy=False)
    result.attrs = {"metric": metric, "options": measure.options, "left_out": measure.left_out}
    return result


def distance_features(
    study: Study, metric: str = "dtw", recipe: str | Recipe = "robust", **options: Any
) -> pd.DataFrame:
    """Describe each viewer by their scanpath distances to the others, for clustering.

    A viewer's 0 to themselves sets every row apart from every other, which hides groups. So
    ``robust`` puts their mean distance to the rest there; ``paper`` keeps the 0.

    Viewers who can be compared with nobody are left out. Up to a fifth of the other pairs may
    have nothing to compare: each gets the mean of its two viewers' distances to the rest, and
    ``attrs["estimated_pairs"]`` counts them.

    Parameters
    ----------
    metric, **options
        As in `scanpath_distances`.

    Returns
    -------
    DataFrame
        Viewers × viewers, after the recipe's exclusions.

    References
    ----------
    Gnanaraj, Sreevalsan-Nair, Ansari and Rajaraman (2026), arXiv:2606.30035, experiment E1.
    """
    recipe = get_recipe(recipe)
    kept, excluded = apply_exclusions(study, recipe, "viewers")
    distances = scanpath_distances(kept, metric, **options)
    compared = distances.count() > 1
    distances = distances.loc[compared, compared]
    lack = f"scanpaths on the same stimulus that {NAMES[metric]} can compare"
    if distances.empty:
        raise GazeError(f"No two viewers have {lack}.")
    gaps, pairs = int(distances.isna().sum(axis=None)) // 2, comb(len(distances), 2)
    if gaps > MOST_GAPS * pairs:
        raise GazeError(f"{gaps:,} of {pairs:,} pairs of viewers have no {lack}.")
    typical = (distances.sum() / (distances.count() - 1)).to_numpy()
    fill_diagonal = recipe.self_distance == "typical"
    unknown = distances.isna() | (np.eye(len(typical), dtype=bool) & fill_diagonal)
    features = distances.mask(unknown, np.add.outer(typical, typical) / 2)
    features.attrs = distances.attrs | {"estimated_pairs": gaps, "excluded": excluded}
    features.attrs["recipe"] = recipe.record()
    return features
