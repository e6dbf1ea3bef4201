"""Viewer and stimulus effects, fitted together, so that neither is mistaken for the other."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, cg

from ..study import ITEM, OTHER, Axis, item_of

EXACT = 1e-12  # of a measure's own size: just above rounding error


@dataclass(frozen=True)
class Effects:
    """The fit of ``measure = item + other + residual``, for each measure.

    Attributes
    ----------
    items, others
        Each item's mean, had it met the average item of the other axis, and that axis's effects.
    """

    items: pd.DataFrame
    others: pd.DataFrame
    residuals: np.ndarray  # scanpaths × measures, 0 where the measure is undefined
    counts: np.ndarray  # items × measures: the scanpaths behind each effect
    freedom: np.ndarray  # each measure's residual degrees of freedom


def codes_of(index: pd.MultiIndex, name: str) -> tuple[np.ndarray, pd.Index]:
    """Each scanpath's position among the ids of a level that are in use, and those ids."""
    level = index.names.index(name)
    used = np.bincount(index.codes[level], minlength=len(index.levels[level])) > 0
    if used.all():
        return index.codes[level].astype(int), index.levels[level]
    return (used.cumsum() - 1)[index.codes[level]], index.levels[level][used]


def linked_sets(index: pd.MultiIndex, axis: Axis) -> pd.Series:
    """Number the sets of items that no chain of shared scanpaths connects with each other."""
    (item, ids), (other, _) = (codes_of(index, ITEM[name]) for name in (axis, OTHER[axis]))
    nodes = len(ids) + other.max() + 1
    links = sparse.csr_array((np.ones(len(item)), (item, len(ids) + other)), (nodes, nodes))
    return pd.Series(connected_components(links, directed=False)[1][: len(ids)], ids)


def confounding(index: pd.MultiIndex, axis: Axis) -> str:
    """A sentence on a design that falls apart into separate sets, or an empty string."""
    sets = linked_sets(index, axis).nunique()
    if sets == 1:
        return ""
    return (
        f"The {axis} form {sets} sets that share no {ITEM[OTHER[axis]]}, so viewer and stimulus "
        "effects cannot be told apart between the sets."
    )


def joint_effects(measures: pd.DataFrame, axis: Axis) -> Effects:
    """Separate what is due to each viewer from what is due to each stimulus, in each measure.

    Between sets of items that share nothing on the other axis, the difference is unknowable.
    It is given to the other axis, so that items are not grouped by what they happened to meet.
    Where they share little, least squares would hand the error of those few cells to a whole set.
    So that difference is believed only as far as items differ anyway.

    Parameters
    ----------
    measures
        Scanpaths × measures, as from `feature_tensor`. Any cell may be NaN.
    axis
        Whose effects are the ``items``.

    References
    ----------
    Henderson (1953), Estimation of variance and covariance components, Biometrics.
    """
    item, ids = codes_of(measures.index, item_of(axis))
    other, other_ids = codes_of(measures.index, ITEM[OTHER[axis]])
    values = measures.to_numpy(float)
    valid = np.isfinite(values).astype(float)
    grand = np.where(valid, values, 0).sum(axis=0) / valid.sum(axis=0).clip(1)
    values = np.where(valid, values - grand, 0)
    by_item, by_other = summing(item), summing(other)
    counts, other_counts = by_item @ valid, by_other @ valid

    def beyond_others(cells: np.ndarray) -> np.ndarray:
        cells = cells * valid
        return cells - (by_other @ cells / other_counts.clip(1))[other] * valid

    # Each measure's items × others, along one diagonal, which makes a step two quick products.
    rows, columns = np.nonzero(valid)
    places = item[rows] * valid.shape[1] + columns, other[rows] * valid.shape[1] + columns
    met = sparse.coo_array((np.ones(len(rows)), places), (counts.size, other_counts.size))
    met_by, per_other = met.T, 1 / other_counts.clip(1).ravel()

    def normal(effects: np.ndarray) -> np.ndarray:
        shared = met @ (met_by @ effects.ravel() * per_other)
        return counts * effects - shared.reshape(counts.shape)

    sets = linked_sets(measures.index, axis).to_numpy()
    seen, by_set = (counts > 0).astype(float), summing(sets)
    totals, scale = by_item @ beyond_others(values), np.linalg.norm(values, axis=0)
    effects = _solve(normal, totals, counts.clip(1), scale)
    residuals = beyond_others(values - effects[item])
    within = valid.sum(axis=0) - (other_counts > 0).sum(axis=0)
    contrasts = seen.sum(axis=0) - len(set(sets))
    freedom = within - contrasts

    # The ridge of a mixed model, noise over true variance, estimated by Henderson's third method.
    noise = (residuals**2).sum(axis=0) / np.where(freedom > 0, freedom, np.inf)
    signal = ((effects * totals).sum(axis=0) - contrasts * noise) / within.clip(1)
    ridge = noise / np.maximum(signal, 1e-6 * noise + 1e-300)
    effects = _solve(lambda x: normal(x) + ridge * x, totals, counts.clip(1) + ridge, scale)
    effects *= 1 + ridge / counts.clip(1)  # undoes the ridge wherever the design is well linked
    effects = (effects - (by_set @ effects / (by_set @ seen).clip(1))[sets]) * seen
    others = by_other @ ((values - effects[item]) * valid) / other_counts.clip(1)
    return Effects(
        items=pd.DataFrame(effects + grand, ids, measures.columns),
        others=pd.DataFrame(others, other_ids, measures.columns),
        residuals=residuals,
        counts=counts,
        freedom=freedom,
    )


def _solve(
    times: Callable[[np.ndarray], np.ndarray],
    totals: np.ndarray,
    diagonal: np.ndarray,
    scale: np.ndarray,
) -> np.ndarray:
    """Solve ``times(x) = totals`` for all measures as one system, each in units of its `scale`.

    Divided by the diagonal, a complete design is the identity, and takes one step.
    """
    unit, root = np.where(scale > 0, scale, 1), np.sqrt(diagonal)

    def scaled(flat: np.ndarray) -> np.ndarray:
        return (times(flat.reshape(totals.shape) / root) / root).ravel()

    system = LinearOperator((totals.size, totals.size), scaled, dtype=float)
    solution, _ = cg(system, (totals / unit / root).ravel(), rtol=0, atol=EXACT)
    return solution.reshape(totals.shape) / root * unit


def summing(codes: np.ndarray, weights: np.ndarray | None = None) -> sparse.csc_array:
    """The matrix that sums rows by their code."""
    weights = np.ones(len(codes)) if weights is None else weights
    shape = (codes.max(initial=-1) + 1, len(codes))
    return sparse.csc_array((weights, codes, np.arange(len(codes) + 1)), shape)


def means_by(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The mean of the rows that have each code."""
    return summing(codes, (1 / np.bincount(codes)[codes]).astype(values.dtype)) @ values
