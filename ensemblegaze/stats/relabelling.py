"""The one permutation engine: random relabellings of units, and p-values from them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..errors import check_count
from ..parallel import spread

ALPHA = 0.05
BATCH = 500  # relabellings in one job: enough to outweigh handing it to a worker
CACHED = 2**17  # statistics worked on at once, so that they stay in the processor's cache
TIE = 1e-4  # statistics this close are equal but for rounding, which maps do in single precision


def shuffled_orders(strata: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` permutations, in rows. Each moves a position only within its stratum."""
    orders = np.empty((count, len(strata)), np.int32)
    for start in range(0, count, BATCH):
        keys = strata + rng.random((min(BATCH, count - start), len(strata)))
        orders[start : start + BATCH, np.argsort(strata, kind="stable")] = keys.argsort(axis=1)
    return orders


@dataclass(frozen=True)
class Relabellings:
    """The random relabellings that give a statistic its null distribution.

    Attributes
    ----------
    draws
        Relabellings × units: the unit whose label each one takes or, with `flips`, its sign.
    flips
        Whether signs are flipped, as within viewers, rather than labels exchanged.
    """

    draws: np.ndarray
    flips: bool = False

    @classmethod
    def draw(
        cls, strata: np.ndarray, permutations: int, seed: int, flips: bool = False
    ) -> "Relabellings":
        """`strata` has a number for each unit. Labels move only between units of equal number."""
        check_count("permutations", permutations)
        check_count("seed", seed, least=0)
        # A stream of its own, so that labels which a user drew with the same seed do not recur.
        rng = np.random.default_rng(seed).spawn(1)[0]
        if flips:
            return cls(
                2 * rng.integers(2, size=(permutations, len(strata)), dtype=np.int8) - 1, True
            )
        return cls(shuffled_orders(strata, permutations, rng))

    @property
    def unchanged(self) -> "Relabellings":
        """The real labels, as one relabelling."""
        units = self.draws.shape[1]
        return replace(
            self, draws=(np.ones(units, np.int8) if self.flips else np.arange(units))[None]
        )

    def first(self, count: int) -> "Relabellings":
        return replace(self, draws=self.draws[:count])

    def among(self, present: np.ndarray) -> "Relabellings":
        """The same relabellings of only some units, so that tests with gaps stay in step."""
        draws = self.draws[:, present]
        if self.flips or present.all():
            return replace(self, draws=draws)
        # Following a permutation's cycle past the absent units leaves a uniform one of the rest.
        rows, places = np.nonzero(~present[draws])
        while len(rows):
            draws[rows, places] = self.draws[rows, draws[rows, places]]
            absent = ~present[draws[rows, places]]
            rows, places = rows[absent], places[absent]
        return replace(self, draws=(present.cumsum() - 1)[draws])

    def apply(self, vectors: np.ndarray) -> np.ndarray:
        """From vectors × units to vectors × relabellings × units."""
        return vectors[:, None] * self.draws if self.flips else vectors.take(self.draws, axis=1)

    def each(self, statistic: Callable[["Relabellings"], np.ndarray], width: int) -> np.ndarray:
        """A statistic of every relabelling, in batches through joblib.

        `width` is how many numbers the statistic works on for one relabelling.
        """
        step, flips = max(CACHED // width, 16), self.flips

        def batch(draws: np.ndarray) -> np.ndarray:
            parts = np.array_split(draws, -(-len(draws) // step))
            return np.concatenate([statistic(Relabellings(part, flips)) for part in parts])

        batches = np.array_split(self.draws, -(-len(self.draws) // max(BATCH, step)))
        return np.concatenate(spread(batch, batches, "Permuting"))


def p_values(observed: np.ndarray | float, null: np.ndarray) -> np.ndarray:
    """The share of relabellings that reach each observed value, the real labels counted as one.

    `null` has a row for each relabelling, and one column for all values or one for each.

    >>> p_values(np.array([2.0, 9.0]), np.array([[1.0], [2.0], [3.0]])).tolist()
    [0.75, 0.25]
    """
    reached = (null >= observed - TIE * np.abs(observed)).sum(axis=0)
    return np.where(np.isnan(observed), np.nan, (1 + reached) / (1 + len(null)))


def adjusted_p_values(observed: np.ndarray, null: np.ndarray) -> np.ndarray:
    """Corrected over the columns by their maximum, stepping down. NaN columns take no part.

    References
    ----------
    Westfall and Young (1993), Resampling-based multiple testing, algorithm 4.1.
    """
    rising = np.argsort(observed)[: np.count_nonzero(~np.isnan(observed))]
    p = p_values(observed[rising], np.maximum.accumulate(null[:, rising], axis=1))
    adjusted = np.full(len(observed), np.nan)
    adjusted[rising[::-1]] = np.maximum.accumulate(p[::-1])
    return adjusted
