"""Consensus of the base methods through their co-association (EnsembleGaze, section 3.4)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist

from ..errors import GazeError
from ..features.effects import confounding
from ..features.matrix import clustering_features
from ..features.placing.eligibility import eligible
from ..features.placing.views import how_view, table_view
from ..recipes import ROBUST, Recipe, get_recipe
from ..results import Count, Grouping, View, by_size
from ..study import ITEM, OTHER, Axis, Study, item_of
from .base_methods import BaseMethods
from .indices import UNSCALED, quality, sweep_of, vote

Features = Callable[[Study], pd.DataFrame]
MOST_MOVES = 100  # rounds of `_settle`, as a guard: it takes two or three
CITATIONS = (
    "Gnanaraj, Sreevalsan-Nair, Ansari and Rajaraman (2026). Consensus clustering of free-viewing "
    "gaze data: new insights into human-information interaction. arXiv:2606.30035.",
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Consensus(Grouping):
    """The groups on which k-means, Ward's linkage and spectral clustering agree most.

    Attributes
    ----------
    members
        Items × methods: the labels that each method gave.
    features
        The table that the methods clustered.
    sweep
        The quality of each method at each k, if k was chosen automatically.
    """

    members: pd.DataFrame
    features: pd.DataFrame
    sweep: pd.DataFrame | None = None

    @cached_property
    def coassociation(self) -> pd.DataFrame:
        """Items × items: the share of base methods that put each pair together."""
        together = 1 - cdist(self.members, self.members, "hamming")
        return pd.DataFrame(together, self.members.index, self.members.index)

    @cached_property
    def patterns(self) -> pd.DataFrame:
        """The distinct rows of labels and their sizes: the co-association matrix in brief."""
        table = self.members.assign(consensus=self.labels)
        return table.groupby(["consensus", *self.members]).size().reset_index(name="size")

    @cached_property
    def quality(self) -> pd.DataFrame:
        """Silhouette, Davies-Bouldin and Calinski-Harabasz of each method and the consensus."""
        return quality(self.features, self.members.assign(consensus=self.labels))

    def examples(self, count: int = 3) -> pd.DataFrame:
        """``group, viewer, stimulus`` of scanpaths of the items nearest each group's centre."""
        offsets = self.features - self.features.groupby(self.labels).transform("mean")
        ranked = self.labels[(offsets**2).sum(axis=1).round(9).sort_values(kind="stable").index]
        chosen = ranked.groupby(ranked).head(count).sort_values(kind="stable")
        paths = self.study.scanpaths().index.to_frame(index=False)
        partners = paths.groupby(ITEM[self.axis])[ITEM[OTHER[self.axis]]].first()
        return chosen.to_frame().join(partners).rename_axis(ITEM[self.axis]).reset_index()


def consensus(
    study: Study,
    axis: Axis,
    k: Count,
    recipe: Recipe,
    seed: int,
    features: Features | None = None,
    view_of: Callable[[Study], View] | None = None,
) -> Consensus:
    """Cluster a study's items. If `k` is a rule, it gets their places and the indices' vote."""
    item_of(axis)
    place = features or partial(clustering_features, axis=axis, recipe=recipe)
    if view_of is None and features:
        view_of = partial(table_view, "own features", features)
    view_of = view_of or partial(how_view, axis=axis, recipe=recipe)
    kept, table, set_aside = eligible(study, axis, recipe, place)
    table = table.drop(index=list(set_aside), errors="ignore")  # a user's table may keep them
    caveat = confounding(kept.scanpaths().index, axis)
    methods, tried = BaseMethods(table, recipe, seed), None
    if caveat and methods.distinct == 1 and k != 1:
        raise GazeError(caveat)
    if callable(k):
        unscaled = replace(recipe, scalings=UNSCALED)
        tried = sweep_of(methods if unscaled == recipe else BaseMethods(table, unscaled, seed))
        k = k(view_of(kept), int(vote(tried).index[0]))
    members = methods.members(k)
    return Consensus(
        labels=_combine(members, table, k, recipe),
        members=members,
        features=table,
        sweep=tried,
        study=study,
        axis=axis,
        settings={
            "method": "Consensus clustering",
            "recipe": recipe,
            "measures": table.attrs.get("metric", "the user's features") if features else "matrix",
            "k": k,
            "seed": seed,
            "citations": CITATIONS,
        },
        excluded=table.attrs.get("excluded", {}),
        set_aside=set_aside,
        notes=(caveat,),
        refit=partial(consensus, axis=axis, k=k, recipe=recipe, seed=seed, features=features),
        view_of=view_of,
        replicate=ITEM[OTHER[axis]],
    )


def ensemble_labels(
    features: pd.DataFrame, k: int, recipe: str | Recipe = ROBUST, seed: int = 0
) -> pd.DataFrame:
    """Consensus clustering of any table, without a study.

    Parameters
    ----------
    features
        A table with a row for each item and a column for each feature.
    k
        The number of groups.

    Returns
    -------
    DataFrame
        By item: the label from each of the three methods, and their ``consensus``.
    """
    members = BaseMethods(features, recipe, seed).members(k)
    return members.assign(consensus=_combine(members, features, k, get_recipe(recipe)))


def _combine(members: pd.DataFrame, features: pd.DataFrame, k: int, recipe: Recipe) -> pd.Series:
    if k == 1:
        labels = np.zeros(len(members))
    elif recipe.ties == "order":
        labels = fcluster(linkage(pdist(members, "hamming"), "average"), k, "maxclust")
    else:
        labels = _link_patterns(members.to_numpy(), features.to_numpy(float), k)
    return pd.Series(by_size(labels), members.index, name="group")


def _link_patterns(members: np.ndarray, points: np.ndarray, k: int) -> np.ndarray:
    """Average linkage over the distinct rows of labels, weighted by their sizes.

    Co-association takes only four values, so ties abound. The pair with the nearer centroids wins.
    """
    keys = np.ravel_multi_index(tuple(members.T), members.max(axis=0) + 1)
    _, first, pattern, sizes = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    apart = cdist(members[first], members[first], "hamming")
    np.fill_diagonal(apart, np.inf)
    sums = np.zeros((len(first), points.shape[1]))
    np.add.at(sums, pattern, points)
    centres, counts, group = sums / sizes[:, None], sizes.copy(), np.arange(len(first))
    for _ in range(len(first) - k):
        left, right = np.nonzero(apart <= apart.min() + 1e-12)
        gaps = sums[left] / sizes[left, None] - sums[right] / sizes[right, None]
        nearest = (gaps**2).sum(axis=1).argmin()
        kept, gone = left[nearest], right[nearest]
        merged = np.average(apart[[kept, gone]], axis=0, weights=sizes[[kept, gone]])
        apart[kept] = apart[:, kept] = merged
        apart[gone] = apart[:, gone] = np.inf
        sizes[kept] += sizes[gone]
        sums[kept] += sums[gone]
        group[group == gone] = kept
    return _settle(np.unique(group, return_inverse=True)[1], centres, counts)[pattern]


def _settle(group: np.ndarray, centres: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Move each pattern to the nearest group, until none moves: linkage never undoes a merge."""
    for _ in range(MOST_MOVES):
        weights = np.eye(group.max() + 1)[group].T * counts
        nearest = cdist(centres, weights @ centres / weights.sum(axis=1, keepdims=True)).argmin(1)
        if (nearest == group).all() or len(set(nearest)) < len(weights):
            break
        group = nearest
    return group
