"""A linear hypothesis about independent units, and its studentised statistics."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import null_space
from scipy.special import stdtr

from .relabelling import Relabellings

ROUNDING = 1e-9  # of values near 1: what is smaller is nothing
CENTRING_STEPS = 30  # each at least halves the error, unless a cell has under four units


def basis(columns: np.ndarray) -> np.ndarray:
    """Orthonormal columns with the same span. The input's scale must be near 1."""
    vectors, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, sizes > ROUNDING * max(sizes.max(initial=0), 1)]


def beyond(directions: np.ndarray, values: np.ndarray) -> np.ndarray:
    """What orthonormal `directions` leave of `values`, whose first axis runs over the units."""
    flat = values.reshape(len(values), -1)
    return (flat - directions @ (directions.T @ flat)).reshape(values.shape)


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """The null hypothesis that the predictors `tested` add nothing to the `others`.

    Both are arrays with a row for each unit, such as a viewer.

    The statistic is an F whose error term weighs each unit as the effect does, so unequal sizes
    and spreads keep the level. It is Welch's t² for two groups, Brown and Forsythe's F* for more,
    and the usual F if groups are of equal size. What the others explain is removed before units
    are relabelled.

    References
    ----------
    Brown and Forsythe (1974), Technometrics 16. Freedman and Lane (1983), Journal of Business and
    Economic Statistics 1. Bell and McCaffrey (2002), Survey Methodology 28.
    """

    tested: np.ndarray
    others: np.ndarray

    @classmethod
    def of_mean(cls, units: int) -> "Hypothesis":
        """That the units' mean is zero."""
        return cls(np.ones((units, 1)), np.empty((units, 0)))

    @classmethod
    def of_columns(cls, columns: np.ndarray) -> "Hypothesis":
        """That units do not differ with some columns."""
        return cls(columns, np.ones((len(columns), 1)))

    def among(self, present: np.ndarray) -> "Hypothesis":
        return self if present.all() else Hypothesis(self.tested[present], self.others[present])

    def contrast(self, weights: np.ndarray) -> "Hypothesis":
        """That one weighted sum of the tested coefficients is zero."""
        rest = self.tested @ null_space(weights[None])
        return Hypothesis(
            self.tested @ weights[:, None] / (weights @ weights), np.c_[self.others, rest]
        )

    @cached_property
    def nuisance(self) -> np.ndarray:
        return basis(self.others)

    @cached_property
    def effect(self) -> np.ndarray:
        """The directions that only the tested columns reach."""
        return basis(beyond(self.nuisance, self.tested))

    @cached_property
    def model(self) -> np.ndarray:
        return np.c_[self.effect, self.nuisance]

    @property
    def freedom(self) -> int:
        """Of the residuals."""
        return len(self.model) - self.model.shape[1]

    @property
    def is_testable(self) -> bool:
        """Whether the whole effect can be estimated, and no unit decides a part of it alone."""
        if len(self.tested) < 2 or self.effect.shape[1] < self.tested.shape[1]:
            return False
        return not ((self._leverage > 1 - ROUNDING) & (self._share > ROUNDING)).any()

    @property
    def weights(self) -> np.ndarray:
        """What turns the units' values into the coefficient of a single tested column."""
        own = beyond(self.nuisance, self.tested)[:, 0]
        return own / (own @ own)

    def estimate(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """A single tested column's coefficients, their standard errors, and Satterthwaite's df."""
        weights, spread, kept = self.weights, self._error_weights, 1 - self._leverage
        variance = (weights @ weights) * spread @ beyond(self.model, values) ** 2
        shared = (self.model.T * spread) @ self.model
        squares = spread**2 @ (2 * kept - 1) + (shared**2).sum()
        return weights @ values, np.sqrt(variance), float((spread @ kept) ** 2 / squares)

    def student(self, values: np.ndarray) -> dict[str, float]:
        """Student's ``t``, ``df`` and two-tailed ``p``: NaN if values are too few or all alike."""
        if len(values) < 2:
            return {"t": np.nan, "df": 0, "p": np.nan}
        error = np.linalg.norm(beyond(self.model, values))
        t = np.nan
        if self.effect.size and error > ROUNDING * np.abs(values).max():
            t = self.weights @ values / np.linalg.norm(self.weights) * self.freedom**0.5 / error
        return {"t": t, "df": self.freedom, "p": 2 * stdtr(self.freedom, -abs(t))}

    def f_ratios(
        self, scores: np.ndarray, flips: bool, signed: bool = False
    ) -> Callable[[Relabellings], np.ndarray]:
        """The function from relabellings to their F: relabellings × measures.

        `scores` is units × parts × measures, and one F pools a measure's parts. With `signed`, an F
        of one degree of freedom has the sign of the effect.
        """
        units, parts, measures = scores.shape
        residuals = beyond(self.nuisance, scores).reshape(units, -1)
        residuals = np.where(np.abs(residuals) > ROUNDING, residuals, 0).astype(scores.dtype)
        tested, squares = self.effect.shape[1], residuals**2
        directions, sizes = self._fitted_error(centred=not flips)
        vectors = np.c_[self.effect, directions].T.astype(scores.dtype)
        spread, sizes = self._error_weights[None].astype(scores.dtype), sizes.astype(scores.dtype)
        # A perfect fit has no error. The floor makes its F large, and the same in every tie.
        precision = np.finfo(scores.dtype)
        floor = precision.eps**0.5 * squares.mean(axis=0).reshape(parts, -1).sum(axis=0)
        floor += precision.tiny
        signed = signed and tested * parts == 1
        direction = np.sign(self.effect[:, 0] @ self.tested[:, 0]) if signed else 1
        vectors[0] *= direction

        def ratios(batch: Relabellings) -> np.ndarray:
            error = np.abs(batch.apply(spread))[0] @ squares
            along = batch.apply(vectors) @ residuals
            for size, fitted in zip(sizes, along[tested:], strict=True):
                fitted *= fitted
                fitted *= size
                error -= fitted
            explained = along[0] * (np.abs(along[0]) if signed else along[0])
            for more in along[1:tested]:
                explained += more * more
            if parts > 1:
                explained, error = (
                    x.reshape(-1, parts, measures).sum(axis=1) for x in (explained, error)
                )
            explained /= np.maximum(error, floor, out=error)
            return explained

        return ratios

    def agreement(self, products: np.ndarray) -> Callable[[Relabellings], np.ndarray]:
        """The same for values of very many dimensions, given only as units × units products.

        The function gives a z for how far different units show the same effect. A unit's product
        with itself is mostly noise, and takes no part.

        References
        ----------
        Chen and Qin (2010), Annals of Statistics 38. Székely and Rizzo (2014), ibid. 42.
        """
        products = products / (np.abs(products).max() or 1)
        for _ in range(CENTRING_STEPS):
            np.fill_diagonal(products, 0)
            products = beyond(self.nuisance, beyond(self.nuisance, products).T)
        np.fill_diagonal(products, 0)
        squares, effect, share = products**2, self.effect.T, self._share[None]

        def z(batch: Relabellings) -> np.ndarray:
            moved, weights = batch.apply(effect), np.abs(batch.apply(share))[0]
            variance = 2 * (weights @ squares * weights).sum(axis=1) / len(effect)
            return (moved @ products * moved).sum(axis=(0, 2)) / np.sqrt(variance + ROUNDING**2)

        return z

    @cached_property
    def _leverage(self) -> np.ndarray:
        return (self.model**2).sum(axis=1)

    @cached_property
    def _share(self) -> np.ndarray:
        return (self.effect**2).sum(axis=1)

    @cached_property
    def _error_weights(self) -> np.ndarray:
        kept = 1 - self._leverage
        return self._share / np.where(kept > ROUNDING, kept, np.inf)

    def _fitted_error(self, centred: bool) -> tuple[np.ndarray, np.ndarray]:
        """Directions u and sizes s, with error term = weights · values² − Σ s (u · values)².

        So no relabelling needs residuals of its own, and all of them are a few matrix products.
        Values that are `centred` stay so when permuted, which saves a direction.
        """
        spread = self._error_weights[:, None]
        span = np.c_[self.model, spread * self.model / (spread.max() or 1)]
        span = basis(span - centred * span.mean(axis=0))
        left = beyond(self.model, span)
        sizes, turn = np.linalg.eigh(span.T @ (spread * span) - left.T @ (spread * left))
        return span @ turn, sizes
