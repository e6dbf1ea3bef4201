"""Choosing k: three indices of each base method at k from 2 to 10, and a vote."""

from dataclasses import replace
from math import ceil

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from ..errors import GazeError
from ..recipes import PAPER, ROBUST, Recipe, Scaling, get_recipe
from .base_methods import MOST_GROUPS, BaseMethods

BETTER = {"silhouette": 1, "davies_bouldin": -1, "calinski_harabasz": 1}  # the sign of "better"
UNSCALED: tuple[Scaling, ...] = ("raw", "raw", "raw")  # Table 6 scores features as they are
LEAST_MEAN_SIZE = 3  # of the groups of a k that can win: the indices flatter groups of one
BLOCK = 2**20  # distances held at a time


def quality(features: pd.DataFrame, labelings: pd.DataFrame) -> pd.DataFrame:
    """Measure how compact and how far apart the groups of some groupings are.

    Parameters
    ----------
    features
        A table with a row for each item and a column for each feature.
    labelings
        A table of the same items, with a column of labels for each grouping.

    Returns
    -------
    DataFrame
        By grouping: the silhouette and the Calinski-Harabasz index, where higher is better, and the
        Davies-Bouldin index, where lower is. They are NaN with one group, or with a group for each
        item.

    References
    ----------
    Rousseeuw (1987), Silhouettes. Davies and Bouldin (1979), A cluster separation measure. Caliński
    and Harabasz (1974), A dendrite method for cluster analysis.
    """
    points = features.to_numpy(float)
    points = points - points.mean(axis=0)
    aligned = labelings.loc[features.index].to_numpy().T
    labels = [np.unique(column, return_inverse=True)[1] for column in aligned]
    with np.errstate(invalid="ignore", divide="ignore"):
        rows = [
            (silhouette, *_centroid_indices(points, groups))
            if 0 < groups.max() < len(points) - 1
            else (np.nan,) * 3
            for silhouette, groups in zip(_silhouettes(points, labels), labels, strict=True)
        ]
    return pd.DataFrame(rows, labelings.columns, list(BETTER))


def sweep(features: pd.DataFrame, recipe: str | Recipe = ROBUST, seed: int = 0) -> pd.DataFrame:
    """Score k-means, Ward's linkage and spectral clustering at each k from 2 to 10.

    Parameters
    ----------
    features
        A table with a row for each item and a column for each feature. It is clustered as it is,
        with no rescaling.

    Returns
    -------
    DataFrame
        By k and method, the three indices of `quality`.

    References
    ----------
    Gnanaraj, Sreevalsan-Nair, Ansari and Rajaraman (2026), arXiv:2606.30035, Table 6.
    """
    recipe = replace(get_recipe(recipe), scalings=UNSCALED)
    return sweep_of(BaseMethods(features, recipe, seed))


def best_method(features: pd.DataFrame, k: int, seed: int = 0) -> pd.Series:
    """The `quality` of the method with the best silhouette, as the paper's Table 6 reports it.

    Parameters
    ----------
    features
        A table with a row for each item and a column for each feature.
    k
        The number of groups.

    Returns
    -------
    Series
        The three indices. Its name is the method's.

    References
    ----------
    Gnanaraj, Sreevalsan-Nair, Ansari and Rajaraman (2026), arXiv:2606.30035, Table 6.
    """
    methods = BaseMethods(features, replace(PAPER, scalings=UNSCALED), seed)
    scores = quality(features, methods.members(k))
    return scores.iloc[scores["silhouette"].fillna(-1).round(9).argmax()]


def sweep_of(methods: BaseMethods) -> pd.DataFrame:
    methods.check(2)
    if len(methods.table) < 3:
        raise GazeError("Choosing k needs at least 3 items to group, but there are 2. Pass k.")
    most = min(MOST_GROUPS, methods.distinct, len(methods.table) - 1)
    members = {k: methods.members(k) for k in range(2, most + 1)}
    table = quality(methods.table, pd.concat(members, axis=1, names=["k", "method"]))
    table.attrs["items"] = len(methods.table)
    return table


def vote(table: pd.DataFrame) -> pd.Series:
    """Count which k the methods and indices prefer.

    Each method gives one vote for each index, to its best k, and a tie goes to the smaller k. Only
    k that leave three items a group on average can win.

    Parameters
    ----------
    table
        The result of `sweep`.

    Returns
    -------
    Series
        The votes by k, with the winner first.
    """
    most = max(2, table.attrs.get("items", np.inf) / LEAST_MEAN_SIZE)
    merit = (table * pd.Series(BETTER)).unstack("method").loc[:most]
    ballots = merit.dropna(axis=1, how="all").idxmax()
    votes = ballots.value_counts().reindex(merit.index, fill_value=0)
    return votes.sort_values(ascending=False, kind="stable").rename("votes")


def _silhouettes(points: np.ndarray, labelings: list[np.ndarray]) -> list[float]:
    memberships = [np.eye(labels.max() + 1)[labels] for labels in labelings]
    stacked = np.hstack(memberships)
    blocks = np.array_split(points, ceil(len(points) ** 2 / BLOCK))
    totals = np.vstack([cdist(block, points) @ stacked for block in blocks])
    edges = np.cumsum([membership.shape[1] for membership in memberships])[:-1]
    silhouettes = []
    for labels, total in zip(labelings, np.hsplit(totals, edges), strict=True):
        sizes, own = np.bincount(labels), (np.arange(len(labels)), labels)
        inside = total[own] / (sizes[labels] - 1)
        total[own] = np.inf
        outside = (total / sizes).min(axis=1)
        silhouettes.append(np.nan_to_num((outside - inside) / np.maximum(inside, outside)).mean())
    return silhouettes


def _centroid_indices(points: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    sizes = np.bincount(labels)
    centres = np.eye(len(sizes))[labels].T @ points / sizes[:, None]
    squared = ((points - centres[labels]) ** 2).sum(axis=1)
    radii = np.bincount(labels, np.sqrt(squared)) / sizes
    apart = cdist(centres, centres)
    overlap = (radii + radii[:, None]) / np.where(apart > 0, apart, np.inf)
    between = sizes @ (centres**2).sum(axis=1) / (len(sizes) - 1)
    return overlap.max(axis=1).mean(), between / (squared.sum() / (len(points) - len(sizes)))
