"""How far apart two viewers' scanpaths on the same stimulus are (the paper's E1)."""

from math import comb

import numpy as np
import pandas as pd

from ..errors import GazeError, check_choice
from ..parallel import spread
from ..recipes import Recipe, apply_exclusions, get_recipe
from ..study import Study, check_study, tally

METRICS = {
    "euclidean": "Euclidean",
    "frechet": "Fréchet",
    "hausdorff": "Hausdorff",
    "dtw": "DTW",
    "sbtded": "SBTDED",
}
GRID = 4  # SBTDED's cells along each side of a stimulus
WINDOW = 3  # and the fixations in each of its windows
BLOCK_WORK = 2e7  # pairs of fixations that make a thread worth starting
MOST_GAPS = 0.2  # the share of viewer pairs whose distance may be estimated
MOST_ENTRIES = 2e8  # of a result per stimulus: 1.6 GB


def scanpath_distances(
    study: Study, metric: str = "dtw", *, per_stimulus: bool = False
) -> pd.DataFrame:
    """The distance between each two viewers' scanpaths, averaged over the stimuli that both saw.

    Every fixation takes part. Repeated trials are averaged within their stimulus first. Two
    viewers with nothing to compare get NaN, never 0.

    Parameters
    ----------
    metric
        ``"euclidean"`` (over the shorter scanpath's length), ``"frechet"``, ``"hausdorff"`` and
        ``"dtw"`` are in pixels. ``"sbtded"`` runs from 0 to 1, and leaves out scanpaths of under
        three fixations and stimuli of unknown size, counted in ``attrs["left_out"]``.
    per_stimulus
        Keep the stimuli apart: ``result.loc[stimulus]`` is then viewers × viewers.

    Examples
    --------
    >>> walks = pd.DataFrame({"viewer": list("aabb"), "x": [0, 10, 3, 10], "y": [0, 0, 4, 2]})
    >>> float(scanpath_distances(Study.build(walks), "dtw").loc["a", "b"])
    7.0
    """
    from . import _distances

    check_study(study)
    check_choice("metric", metric, METRICS)
    scanpaths = study.scanpaths()
    viewers, stimuli = scanpaths.index.levels[:2]
    viewer, stimulus = (codes.astype(int) for codes in scanpaths.index.codes[:2])
    shape = (len(stimuli) if per_stimulus else 1, len(viewers), len(viewers))
    if per_stimulus and np.prod(shape) > MOST_ENTRIES:
        raise GazeError(
            f"Distances per stimulus would be {' × '.join(map(str, shape))} numbers. "
            "Take fewer stimuli or viewers with study.select."
        )
    left_out: dict[str, int] = {}
    order = np.argsort(stimulus, kind="stable")
    if metric == "sbtded":
        study.require("width", "SBTDED")
        size = study.stimuli.loc[stimuli, ["width", "height"]].to_numpy()
        unusable = {
            "scanpaths on a stimulus of unknown size": np.isnan(size).any(axis=1)[stimulus],
            f"scanpaths of under {WINDOW} fixations": scanpaths.lengths < WINDOW,
        }
        order = order[tally(unusable, left_out)[order]]
    viewer, stimulus, lengths = viewer[order], stimulus[order], scanpaths.lengths[order]
    starts = np.r_[0, lengths.cumsum()]
    shift = (scanpaths.starts[order] - starts[:-1]).repeat(lengths)
    rows = scanpaths.rows[np.arange(starts[-1]) + shift]
    x, y = (study.fixations[name].to_numpy()[rows] for name in "xy")
    if metric == "sbtded":  # a fixation off the image goes to the nearest cell
        x = [1, GRID] @ (np.array([x, y]) * GRID // size[stimulus.repeat(lengths)].T).clip(
            0, GRID - 1
        )
    layer = stimulus * bool(per_stimulus)
    paths = np.column_stack([viewer, layer, np.bincount(stimulus).cumsum()[stimulus]])
    cell = (np.diff(stimulus * len(viewers) + viewer, prepend=0) > 0).cumsum()
    share = 1 / np.bincount(cell)[cell]  # of a viewer's trials on a stimulus
    inputs = (list(METRICS).index(metric), x, y, starts.astype(np.uint64), paths, share)
    work = (np.bincount(stimulus, lengths) ** 2).sum() / 2
    blocks = int(np.clip(work / BLOCK_WORK, 1, min(len(viewers), 256)))

    def mean_rows(block: int) -> np.ndarray:
        total, weight = sums = np.zeros((2, shape[0], len(viewers[block::blocks]), shape[2]))
        _distances.add_distances(*inputs, block, blocks, sums)
        return np.divide(total, weight, out=np.full_like(total, np.nan), where=weight > 0)

    means = np.empty(shape)
    for block, part in enumerate(spread(mean_rows, range(blocks), METRICS[metric])):
        means[:, block::blocks] = part
    means = np.fmax(means, means.swapaxes(1, 2))
    itself = viewer if per_stimulus else np.arange(len(viewers))
    means[layer if per_stimulus else 0, itself, itself] = 0
    index = pd.MultiIndex.from_product([stimuli, viewers]) if per_stimulus else viewers
    result = pd.DataFrame(means.reshape(len(index), -1), index, viewers, copy=False)
    result.attrs = {"metric": metric, "left_out": left_out}
    return result


def distance_features(
    study: Study, metric: str = "dtw", recipe: str | Recipe = "robust"
) -> pd.DataFrame:
    """What E1 clusters: each viewer's row of `scanpath_distances`, after the recipe's exclusions.

    A viewer's 0 to themselves sets every row apart from every other, which hides groups. So
    ``robust`` puts their mean distance to the rest there; ``paper`` keeps the 0.

    Viewers who can be compared with nobody are left out. Up to a fifth of the other pairs may
    have nothing to compare: each gets the mean of its two viewers' distances to the rest, and
    ``attrs["estimated_pairs"]`` counts them.
    """
    recipe = get_recipe(recipe)
    kept, excluded = apply_exclusions(study, recipe, "viewers")
    distances = scanpath_distances(kept, metric)
    compared = distances.count() > 1
    distances = distances.loc[compared, compared]
    lack = f"scanpaths on the same stimulus that {METRICS[metric]} can compare"
    if distances.empty:
        raise GazeError(f"No two viewers have {lack}.")
    gaps, pairs = int(distances.isna().sum(axis=None)) // 2, comb(len(distances), 2)
    if gaps > MOST_GAPS * pairs:
        raise GazeError(f"{gaps:,} of {pairs:,} pairs of viewers have no {lack}.")
    typical = (distances.sum() / (distances.count() - 1)).to_numpy()
    unknown = distances.isna() | (np.eye(len(typical), dtype=bool) & (recipe.features == "effects"))
    features = distances.mask(unknown, np.add.outer(typical, typical) / 2)
    features.attrs = distances.attrs | {"estimated_pairs": gaps, "excluded": excluded}
    return features
