"""Find the directions along which items differ by more than their scanpaths scatter."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from scipy.special import stdtr

from ..study import ITEM, OTHER, Axis
from .effects import Effects, codes_of, summing

# Measures overlap (K is made of duration and amplitude). Without a floor, the tiny noise of such a
# combination would make a speck of curvature look like the most reliable direction.
LEAST_SHRINKAGE = 0.02
LEAST_REPLICATES = 4  # two in each half of a study, so that a half has a scatter of its own
FLIPS = 29  # enough for the mean and SD of the largest eigenvalue that chance gives


@dataclass(frozen=True)
class Directions:
    """Combinations of measures, most reliable first.

    Attributes
    ----------
    scores
        Items × directions, standardised.
    signal_to_noise
        Each direction's true variance between items over its sampling variance. NaN if unknown.
    weights
        Measures × directions: the scores are the centred effects times these.
    """

    scores: pd.DataFrame
    signal_to_noise: pd.Series
    weights: pd.DataFrame

    @property
    def reliability(self) -> pd.Series:
        return (self.signal_to_noise / (1 + self.signal_to_noise)).rename("reliability")

    @property
    def importance(self) -> np.ndarray:
        """Each direction's true spread in standard errors, relative to the first one's."""
        ratio = self.signal_to_noise.to_numpy()
        return np.sqrt(ratio / ratio[0]) if len(ratio) and ratio[0] > 0 else np.ones(len(ratio))

    @property
    def weighted(self) -> pd.DataFrame:
        """The scores stretched by their `importance`, without those that are all noise."""
        return (self.scores * self.importance).loc[:, self.importance > 0]

    def above_chance(self) -> "Directions":
        """Without the directions that pure noise would give too, but with at least one."""
        items, count = self.scores.shape
        chance = (1 + np.sqrt(count / max(items, 1))) ** 2 - 1  # the Marchenko-Pastur edge
        kept = max(1, int((~(self.signal_to_noise <= chance)).sum()))
        return Directions(
            self.scores.iloc[:, :kept],
            self.signal_to_noise.iloc[:kept],
            self.weights.iloc[:, :kept],
        )


def score_names(count: int) -> pd.Index:
    return pd.Index([f"score_{number + 1}" for number in range(count)])


def varying(table: pd.DataFrame) -> np.ndarray:
    """The columns that differ between rows by more than rounding error."""
    values = table.to_numpy(float)
    return np.ptp(values, axis=0) > 1e-9 * np.abs(values).max(axis=0) + 1e-12


def standardised(table: pd.DataFrame) -> pd.DataFrame:
    """The z-scores of each column of a `table`, and 0 for a constant one."""
    values = table.to_numpy(float)
    spread = np.where(varying(table), values.std(axis=0), np.inf)
    return pd.DataFrame((values - values.mean(axis=0)) / spread, table.index, table.columns)


def reliable_directions(effects: Effects) -> Directions:
    """Find the combinations of measures on which items differ most, compared with their noise.

    This solves the generalised eigenproblem of between-item against sampling covariance.
    The sampling covariance comes from the residuals, and is shrunk towards its diagonal when
    they are few. Without replicates there are none, and the directions are the plain measures.

    Parameters
    ----------
    effects
        From `joint_effects`.

    Returns
    -------
    Directions
        The items' ``scores``, and each direction's ``signal_to_noise`` and ``weights``.
    """
    ids, names = effects.items.index, effects.items.columns
    used = varying(effects.items)
    if replicated := (used & (effects.freedom > 0)).any():
        used &= effects.freedom > 0
    centred = effects.items.to_numpy()[:, used]
    centred = centred - centred.mean(axis=0)
    spread = centred.std(axis=0)
    weights = np.zeros((len(names), used.sum()))
    if not replicated:
        weights[used] = np.diag(1 / spread)
        table = pd.DataFrame(weights, names, names[used])
        scores = pd.DataFrame(centred / spread, ids, table.columns)
        return Directions(scores, pd.Series(np.nan, table.columns), table)

    standard = centred / spread
    counts, freedom = effects.counts[:, used].clip(1), effects.freedom[used]
    scale = np.sqrt((1 / counts).mean(axis=0) / freedom) / spread
    residuals = effects.residuals[:, used] * scale
    noise = residuals.T @ residuals
    shrinkage = max(LEAST_SHRINKAGE, used.sum() / (used.sum() + freedom.min()))
    noise = (1 - shrinkage) * noise + np.diag(shrinkage * noise.diagonal() + 1e-6)
    variances, vectors = eigh(standard.T @ standard / (len(ids) - 1), noise)
    real = np.flatnonzero(variances > 1e-9 * variances[-1])[::-1]
    variances, vectors = variances[real], vectors[:, real] / np.sqrt(variances[real])
    scores = standard @ vectors
    # Signs are arbitrary, so let each score rise with the measure that it follows most.
    follows = standard.T @ scores
    signs = np.sign(follows[np.abs(follows).round(6).argmax(axis=0), np.arange(len(real))])
    ratio = (variances - 1).clip(0)
    # An item with unusually few scanpaths is drawn to the middle, or noise would set it apart.
    error = 1 / counts.max(axis=1, keepdims=True)
    trust = (ratio + 1) / (ratio + error / error.mean())
    columns = score_names(len(real))
    weights = weights[:, : len(real)]
    weights[used] = vectors * signs / spread[:, None]
    return Directions(
        pd.DataFrame(scores * signs * trust.clip(max=1), ids, columns),
        pd.Series(ratio, columns, name="signal_to_noise"),
        pd.DataFrame(weights, names, columns),
    )


def against_chance(observed: np.ndarray | float, chance: np.ndarray) -> np.ndarray:
    """The p of a largest eigenvalue, from a few made by chance: those are close to normal."""
    scatter = max(chance.std(ddof=1) * np.sqrt(1 + 1 / len(chance)), 1e-9 * chance.mean(), 1e-300)
    return stdtr(len(chance) - 1, (chance.mean() - observed) / scatter)


def repeat_p(measures: pd.DataFrame, axis: Axis) -> float:
    """Test whether items differ at all, in a table of scanpaths × measures.

    The largest singular value of the items' summed departures is compared with that after random
    flips of each replicate's sign. Shuffling items would take a noisy item for a different one.
    """
    item, other = (codes_of(measures.index, ITEM[name])[0] for name in (axis, OTHER[axis]))
    cells = measures.set_axis(pd.MultiIndex.from_arrays([item, other]))
    if cells.index.has_duplicates and cells.index.unique().size >= LEAST_REPLICATES * item.max():
        cells = cells.groupby(level=[0, 1]).mean()  # repeats of one pairing are not independent
    departures = (cells - cells.groupby(level=1).transform("mean")).fillna(0)
    item, values = cells.index.get_level_values(0).to_numpy(), standardised(departures).to_numpy()
    if not values.any():
        return 1.0
    sizes, vectors = np.linalg.eigh(values.T @ values / len(values))
    white = values @ vectors / np.sqrt(sizes + LEAST_SHRINKAGE)
    own_scatter = np.sqrt(np.bincount(item, (white**2).sum(axis=1))).clip(1e-12)

    def largest(signs: np.ndarray) -> float:
        sums = summing(item, signs / own_scatter[item]) @ white
        return np.linalg.eigvalsh(sums.T @ sums)[-1]

    rng = np.random.default_rng(0)
    chance = [largest(rng.integers(2, size=len(item)) * 2.0 - 1) for _ in range(FLIPS)]
    return float(against_chance(largest(np.ones(len(item))), np.array(chance)))


def pattern_strength(cells: np.ndarray) -> float:
    """How far the strongest pattern in a z-scored table stands above that of pure noise.

    The pattern may be a row effect or a checkerboard. Noise reaches (√rows + √columns)².
    """
    return max(np.linalg.norm(cells, 2) ** 2 - np.sqrt(cells.shape).sum() ** 2, 0)
