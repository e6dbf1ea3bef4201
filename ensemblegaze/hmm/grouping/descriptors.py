"""Where viewers lie, without any group's labels or models, which would manufacture gaps."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from ...features.effects import codes_of, joint_effects
from ...features.reliability import score_names
from ...results import View
from ...study import IDS
from ..model.priors import data_priors
from ..model.sequences import Sequences
from ..model.variational import Search, count_moves, fit_units

COMPONENTS = 4  # enough to hold five groups
REWEIGHTINGS = 2  # the first finds the telling measures, and the second refines their weights
REGIONS = 3  # as many as a viewer's model has in the face paper
FARTHEST = 3  # SDs: one wild cell must not make a component


def describe_trials(trials: Sequences) -> pd.DataFrame:
    """Averages over each trial that are close to linear in an HMM's parameters.

    Position and spread follow the regions, first position the start probabilities, and steps
    and turns the transitions. A trial of one fixation has no steps.
    """
    points = trials.points - trials.points.mean(axis=0)
    later = (trials.places > 0)[:, None]
    previous = np.roll(points, 1, axis=0)
    steps = (points - previous) * later
    saccades = np.where(trials.lengths > 1, trials.lengths - 1, np.nan)

    def mean(values: np.ndarray, count: np.ndarray = trials.lengths) -> np.ndarray:
        return trials.totals(values) / count

    measures = {}
    for d, name in enumerate(trials.features):
        measures[f"mean_{name}"] = mean(trials.points[:, d])
        measures[f"first_{name}"] = trials.points[trials.starts[:-1], d]
        measures[f"spread_{name}"] = mean(np.abs(points[:, d]))
        measures[f"step_{name}"] = mean(np.abs(steps[:, d]), saccades)
    for (d, one), (e, other) in combinations(enumerate(trials.features), 2):
        measures[f"slant_{one}_{other}"] = mean(points[:, d] * points[:, e])
        turns = previous[:, d] * steps[:, e] - previous[:, e] * steps[:, d]
        measures[f"turn_{one}_{other}"] = mean(turns, saccades)
    return pd.DataFrame(measures, pd.MultiIndex.from_frame(trials.table[IDS]))


def layouts_view(trials: Sequences) -> View:
    """Place viewers by how they differ on each stimulus, whichever way that is on each."""
    described = describe_trials(trials)
    measures = pd.concat([described, pd.DataFrame(_region_moves(trials), described.index)], axis=1)
    scores = _layout_scores(measures, np.ones(len(measures), bool))
    features = joint_effects(described, "viewers").items
    scores_from = partial(_layout_scores, measures)
    return View("trials", features, scores, scores, scores.iloc[:, :0], measures.index, scores_from)


def _layout_scores(measures: pd.DataFrame, keep: np.ndarray) -> pd.DataFrame:
    cells = measures[keep].groupby(["viewer", "stimulus"]).mean()
    (viewer, ids), (stimulus, _) = (codes_of(cells.index, name) for name in cells.index.names)
    scores = components(cells.to_numpy(), viewer, stimulus)
    return pd.DataFrame(scores, ids.rename("viewer"), score_names(scores.shape[1]))


def _region_moves(trials: Sequences) -> np.ndarray:
    """Each trial's shares of the visits and moves among regions fitted to all of its stimulus's."""
    stimulus = trials.units(["stimulus"])[0]
    pooled = fit_units(trials, stimulus, data_priors(trials), Search((REGIONS,), 4, 0, 1e-4))
    counts = np.zeros((len(stimulus), 1 + REGIONS, REGIONS))
    for number, which in pd.Series(stimulus).groupby(stimulus).indices.items():
        regions = pooled[number]
        found = count_moves(trials.take(which), np.arange(len(which)), regions, 0, 1)
        counts[which, : 1 + regions.states, : regions.states] = found
    shares = np.c_[counts.sum(axis=1), counts[:, 1:].reshape(len(counts), -1)]
    return (shares / trials.lengths[:, None]).round(6)


def components(values: np.ndarray, item: np.ndarray, layout: np.ndarray) -> np.ndarray:
    """Standardised principal components of items × (layout, measure), from a row for each cell.

    Measures are weighted by how much they add to the first components, so that one telling measure
    is not drowned by the rest. Missing cells count for nothing.
    """
    items, width = item.max() + 1, values.shape[1]
    if items < 3:
        return np.arange(items, dtype=float)[:, None]
    by_layout = pd.DataFrame(values).groupby(layout)
    spread = by_layout.transform("std").to_numpy()
    centred = values - by_layout.transform("mean").to_numpy()
    standard = np.nan_to_num(centred / np.where(spread > 0, spread, np.inf)).clip(
        -FARTHEST, FARTHEST
    )
    standard /= np.bincount(item)[item, None]
    cells = (item.repeat(width), (layout[:, None] * width + np.arange(width)).ravel())

    def table(weights: ArrayLike) -> sparse.csr_array:
        return sparse.csr_array(((standard * weights).ravel(), cells))

    plain = table(1)
    vectors = _leading(plain)
    for _ in range(REWEIGHTINGS):
        shared = ((plain.T @ vectors[:, :2]) ** 2).sum(axis=1).reshape(-1, width).sum(axis=0)
        shared -= (vectors[item, :2] ** 2).sum(axis=1) @ standard**2
        vectors = _leading(table(np.sqrt(shared.clip(1e-12))))
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])
    return vectors * signs * np.sqrt(items)


def _leading(table: sparse.csr_array) -> np.ndarray:
    """The first eigenvectors of the rows' products, without each row's product with itself.

    That is mostly noise, and would make a component of every erratic viewer.
    """
    items, own = table.shape[0], (table * table).sum(axis=1)
    shift = own.max() + 1e-12  # keeps the operator positive

    def times(vector: np.ndarray) -> np.ndarray:
        return table @ (table.T @ vector) + (shift - own) * vector

    products = LinearOperator((items, items), times, dtype=float)
    first = np.random.default_rng(0).normal(size=items)
    sizes, vectors = eigsh(products, min(COMPONENTS, items - 2), which="LA", v0=first, tol=1e-10)
    return vectors[:, ::-1][:, : max(1, (sizes > shift).sum())]
