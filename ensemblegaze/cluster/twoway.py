"""Viewers and stimuli together: subspaces and biclusters (EnsembleGaze, section 3.5)."""

from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ..errors import GazeError
from ..features.effects import confounding
from ..features.matrix import feature_tensor, tensor_means, unfolded_tensor
from ..features.placing.eligibility import eligible
from ..features.placing.views import cells_view, how_view
from ..recipes import Recipe
from ..results import Count, Grouping, View, by_size, name_set_aside
from ..study import ITEM, OTHER, Axis, Study
from .base_methods import BaseMethods
from .checkerboard import by_leading_vectors, by_step_like_vectors
from .ensemble import CITATIONS, Consensus, consensus
from .indices import quality, sweep, vote

Pair = tuple[Count, ...]  # k of the first axis, then of the second


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Subspaces(Consensus):
    """Groups of one axis and, within each of them, groups of the other axis.

    Attributes
    ----------
    nested
        The other axis's labels, with a column for each first-step group. A label is missing where
        an item met no member of that group.
    second_steps
        By first-step group, the whole `Consensus` of its second step.
    """

    nested: pd.DataFrame
    second_steps: dict[int, Consensus]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Biclusters(Grouping):
    """Groups of the rows and of the columns of one table, found together.

    Attributes
    ----------
    matrix
        The table, z-scored. Its rows are the items that `labels` groups, and it has a column for
        each measure on each item of the other axis.
    columns
        The group of each of those columns.
    """

    columns: pd.Series
    matrix: pd.DataFrame
    weights: np.ndarray  # of the columns; all 1 in the paper
    features: pd.DataFrame  # the rows' means, on which Table 6 scores them

    @cached_property
    def activation(self) -> pd.DataFrame:
        """Row groups × column groups: the mean z-score of each bicluster."""
        return self._block_means(self.labels, self.columns)

    @cached_property
    def vote(self) -> pd.Series:
        """The other axis's items by the group that has most of their columns' weight."""
        ballots = pd.get_dummies(self.columns).mul(self.weights, axis=0)
        return ballots.groupby(level=1).sum().idxmax(axis=1).rename("group")

    @cached_property
    def composition(self) -> pd.DataFrame:
        """Column groups × measures: how many columns of each measure a group holds."""
        return pd.crosstab(self.columns.array, self.columns.index.get_level_values(0)).rename_axis(
            index="column_group", columns="measure"
        )

    @cached_property
    def quality(self) -> pd.Series:
        return quality(self.features, self.labels.to_frame()).iloc[0]

    def reordered(self, most: int = 60) -> pd.DataFrame:
        """`matrix` sorted by group, with neighbours averaged down to about `most` × `most`."""

        def strips(labels: pd.Series) -> list[pd.Series]:
            place = labels.groupby(labels.to_numpy()).cumcount() // -(-len(labels) // most)
            return [labels, place.rename("strip")]

        return self._block_means(strips(self.labels), strips(self.columns))

    def _block_means(self, rows: Any, columns: Any) -> pd.DataFrame:
        return self.matrix.groupby(rows).mean().T.groupby(columns).mean().T


def subspaces(study: Study, axis: Axis, k: Pair, recipe: Recipe, seed: int) -> Subspaces:
    """Consensus of one axis, then of the other axis within each group."""

    def step(part: Study, axis: Axis, k: Count) -> Consensus:
        features = partial(tensor_means, axis=axis, recipe=recipe)
        view_of = partial(how_view, axis=axis, recipe=recipe)
        return consensus(part, axis, k, recipe, seed, features, view_of)

    first, steps, caveats = step(study, axis, k[0]), {}, []
    group_of = study.fixations[ITEM[axis]].map(first.labels)
    for group in first.sizes.index:
        try:
            steps[group] = step(study.select(group_of == group), OTHER[axis], k[1])
            aside = name_set_aside(steps[group].set_aside)
            caveats += [f"Within group {group}: {sentence}" for sentence in aside]
        except GazeError as error:
            caveats.append(f"Group {group} has no second step: {error}")
    if not steps:
        raise GazeError(caveats[0])
    nested = {group: second.labels for group, second in steps.items()}
    settings = {
        "method": "Consensus subspace clustering",
        "measures": "tensor",
        "k": (
            first.settings["k"],
            [labels.nunique() for labels in nested.values()] if callable(k[1]) else k[1],
        ),
    }
    inherited = {field.name: getattr(first, field.name) for field in fields(first)}
    inherited |= {"settings": {**first.settings, **settings}, "notes": (*first.notes, *caveats)}
    table = pd.DataFrame(nested).reindex(columns=first.sizes.index).astype("Int64")
    return Subspaces(**inherited, nested=table, second_steps=steps)


def biclusters(study: Study, axis: Axis, k: Pair, recipe: Recipe, seed: int) -> Biclusters:
    """Spectral biclustering of the tensor, unfolded with `axis` as its rows."""
    kept, (matrix, weights), set_aside = eligible(
        study, axis, recipe, partial(unfolded_tensor, axis=axis, recipe=recipe), _weighted
    )
    features, in_sets = tensor_means(kept, axis, recipe), confounding(kept.scanpaths().index, axis)
    if not matrix.to_numpy().any():
        raise GazeError(f"No column of the tensor tells the {axis} apart. {in_sets}".strip())
    chosen = [
        _counted(k[0], kept, axis, recipe, seed),
        _counted(k[1], kept, OTHER[axis], recipe, seed),
    ]
    BaseMethods(features, recipe, seed).check(chosen[0])
    if min(matrix.shape) < max(3, *chosen):
        raise GazeError(
            f"{chosen[0]} × {chosen[1]} biclusters need at least {max(3, *chosen)} {axis} and as "
            f"many columns, but the unfolded tensor is {len(matrix)} × {matrix.shape[1]}."
        )
    values = matrix.to_numpy() * weights
    rows, columns = np.arange(len(values)), np.arange(values.shape[1])
    if recipe.ties == "content":  # or k-means' starts would depend on the names
        rows, columns = _by_content(values), _by_content(values.T)
    split = by_leading_vectors if recipe.bicluster_vectors == "leading" else by_step_like_vectors
    row_labels, column_labels = split(values[np.ix_(rows, columns)], tuple(chosen))
    settings = {
        "method": "Spectral biclustering",
        "recipe": recipe,
        "measures": "tensor",
        "k": tuple(chosen),
    }
    return Biclusters(
        labels=pd.Series(by_size(row_labels[rows.argsort()]), matrix.index, name="group"),
        columns=pd.Series(
            by_size(column_labels[columns.argsort()]), matrix.columns, name="column_group"
        ),
        matrix=matrix,
        weights=weights,
        features=features,
        study=study,
        axis=axis,
        settings={**settings, "seed": seed, "citations": CITATIONS},
        excluded=features.attrs["excluded"],
        set_aside=set_aside,
        notes=(in_sets,),
        refit=partial(biclusters, axis=axis, k=tuple(chosen), recipe=recipe, seed=seed),
        view_of=partial(_checkerboard_view, axis=axis, recipe=recipe),
        replicate=ITEM[OTHER[axis]],
    )


def _weighted(unfolded: tuple[pd.DataFrame, np.ndarray]) -> pd.DataFrame:
    return unfolded[0] * unfolded[1]


def _checkerboard_view(study: Study, axis: Axis, recipe: Recipe) -> View:
    """Biclusters may differ on some columns one way and on others the opposite way."""
    tensor = feature_tensor(study, recipe, axis)
    matrix, weights = unfolded_tensor(study, axis, recipe)
    by_measure = pd.Series(weights, matrix.columns).groupby(level=0).first()
    return cells_view("patterns", tensor, axis, by_measure)


def _counted(k: Count, study: Study, axis: Axis, recipe: Recipe, seed: int) -> int:
    if not callable(k):
        return k
    votes = vote(sweep(tensor_means(study, axis, recipe), recipe, seed))
    return k(_checkerboard_view(study, axis, recipe), int(votes.index[0]))


def _by_content(values: np.ndarray) -> np.ndarray:
    """An order of the rows that depends neither on their own order nor on that of the columns."""
    return np.lexsort([(values**power).sum(axis=1).round(6) for power in (4, 3)])
