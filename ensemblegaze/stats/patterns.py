"""One test of a whole pattern, such as a map, that may differ in its own way on each stimulus."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..features.effects import means_by, summing
from ..features.placing.patterns import LEAST_ITEMS, centring_pull
from .hypothesis import ROUNDING
from .relabelling import Relabellings, p_values
from .units import Reduction

MOST_UNITS = 2_000  # with more, units × units would take minutes, and pooling has power to spare
SOME = 100  # relabellings: enough for a mean that varies little among them


def pattern_test(way: Reduction, values: np.ndarray, permutations: int, seed: int) -> float:
    """The p of a term, for trials × coordinates with no NaN.

    Different units must show the same effect: either stimulus by stimulus, or pooled over the
    stimuli. The statistic is the larger of the two, so the p allows for having tried both.
    """
    hypothesis = way.hypothesis.among(way.present)
    draws = way.relabellings(permutations, seed).among(way.present)
    if way.units.count > MOST_UNITS:
        values = values - means_by(_layouts(way), values)[_layouts(way)]
        scores = way.scores(values)[way.present].reshape(way.present.sum(), -1, 1)
        tests = [hypothesis.f_ratios(scores, draws.flips)]
    else:
        kept = np.ix_(way.present, way.present)
        tests = [hypothesis.agreement(products[kept]) for products in unit_products(way, values)]

    def larger(batch: Relabellings) -> np.ndarray:
        return np.max([test(batch).ravel() for test in tests], axis=0)

    observed = larger(draws.unchanged)[0] / _balance(way, draws) ** 2
    return float(p_values(observed, draws.each(larger, way.units.count)))


def _balance(way: Reduction, draws: Relabellings) -> float:
    """How much more of the real labels than of random ones survives centring each layout.

    An experimenter balances each stimulus's conditions, and chance does not. With four viewers to a
    stimulus, that widens the statistic's scatter by nearly the square of this ratio.
    """
    own, layout, effect = way.units.own, _layouts(way), way.hypothesis.among(way.present).effect
    labels = np.hstack([batch.apply(effect.T) for batch in (draws.unchanged, draws.first(SOME))])
    kept = np.zeros(labels.shape[1])
    for weights in way.complete[0].T:
        net = sparse.csr_array((weights / np.sqrt(np.bincount(layout))[layout], (own, layout)))
        kept += (labels**2 @ np.bincount(own, weights**2)[way.present]).sum(axis=0)
        kept -= sum(((part @ net[way.present]) ** 2).sum(axis=1) for part in labels)
    return max(kept[0] / max(kept.mean(), ROUNDING), 1)


def unit_products(way: Reduction, values: np.ndarray) -> list[np.ndarray]:
    """Units × units products of the term's scores: pooled and, if there are several, by layout.

    Each layout's mean is taken out. Every unit has pulled that mean towards itself, which would
    make balanced conditions look opposed. `centring_pull` undoes that.
    """
    count, layout = way.units.count, _layouts(way)
    cells, cell = np.unique(layout * count + way.units.own, return_inverse=True)
    cell_layout, unit = np.divmod(cells, count)
    sizes = np.bincount(cell_layout)[cell_layout]
    values = values - means_by(cell_layout, means_by(cell, values))[layout]
    departures = means_by(cell, values)
    energy = np.einsum("ij,ij->i", departures, departures)

    pooled, each, pull = np.zeros((3, count, count))
    for weights in way.complete[0].T * (sizes >= LEAST_ITEMS)[cell]:
        scores = summing(cell, weights.astype(np.float32)) @ values
        net = np.bincount(cell, weights)
        own = centring_pull(cell_layout, energy, np.einsum("ij,ij->i", scores, departures), net)
        left, right = (sparse.csr_array((x, (unit, cell_layout))) for x in (own, net))
        pull += (left @ right.T).toarray()
        totals = summing(unit, np.ones(len(unit), np.float32)) @ scores
        pooled += totals @ totals.T
        each += layout_products(unit, cell_layout, scores, count)
    return [products + pull + pull.T for products in [pooled, each][: 1 + layout.any()]]


def layout_products(
    unit: np.ndarray, layout: np.ndarray, values: np.ndarray, count: int
) -> np.ndarray:
    """Units × units: the products of cells, summed over layouts. Cells are sorted by both."""
    products, starts = np.zeros((count, count)), np.flatnonzero(np.diff(layout)) + 1
    for units, block in zip(np.split(unit, starts), np.split(values, starts), strict=True):
        products[np.ix_(units, units) if len(units) < count else ...] += block @ block.T
    return products


def _layouts(way: Reduction) -> np.ndarray:
    """Each trial's stimulus. Those that few viewers saw are taken as one."""
    units = way.units
    if not way.is_levelled:
        return np.zeros(len(units.own), int)
    met = pd.Series(units.own).groupby(units.crossed).nunique().to_numpy()
    layouts = np.where(met >= LEAST_ITEMS, np.arange(len(met)), -1)
    return np.unique(layouts, return_inverse=True)[1][units.crossed]
