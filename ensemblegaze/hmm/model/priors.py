"""What is believed about a viewer's HMM before any fixation is seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...errors import GazeError
from ...study import Study
from .parameters import HMM, is_covariance
from .sequences import Sequences


@dataclass(frozen=True, eq=False)
class Priors:
    """Dirichlet priors on the chain, and a Normal-Wishart prior on each region.

    Parameters
    ----------
    mean, beta
        m0 and β0: a region's centre is N(`mean`, its covariance / `beta`).
    scatter, dof
        The inverse of W0, and ν0: its covariance is inverse Wishart, with the mean
        ``scatter / (dof - features - 1)``.
    start, transition
        α0 and ε0: the count that each start and each transition begins with.
    source
        ``paper``, ``data``, ``learned`` or ``given``.
    """

    mean: np.ndarray
    scatter: np.ndarray
    beta: float = 1.0
    dof: float = 5.0
    start: float = 1.0
    transition: float = 1.0
    source: str = "given"

    def __post_init__(self) -> None:
        for name in ("mean", "scatter"):
            object.__setattr__(self, name, np.array(getattr(self, name), float))
        size = self.mean.size
        shaped = self.mean.shape == (size,) and self.scatter.shape == (size, size)
        if not (shaped and np.isfinite(self.mean).all() and is_covariance(self.scatter)):
            raise GazeError(
                "Priors need a finite mean and a positive definite scatter of its size."
            )
        if not all(0 < value < np.inf for value in self.scalars) or self.dof <= size + 1:
            raise GazeError(
                f"Priors need beta, start and transition above 0, and dof above {size + 1}."
            )

    @property
    def scalars(self) -> tuple[float, float, float, float]:
        """What is left of the priors once points are whitened."""
        return float(self.start), float(self.transition), float(self.beta), float(self.dof)

    @property
    def root(self) -> np.ndarray:
        return np.linalg.cholesky(self.scatter)

    def whiten(self, points: np.ndarray) -> np.ndarray:
        return np.einsum("ij,nj->ni", np.linalg.inv(self.root), points - self.mean, order="C")


def data_priors(trials: Sequences) -> Priors:
    """A region is expected to be half as wide as all the fixations, and to lie among them."""
    columns = np.ascontiguousarray(trials.points.T)
    variance = np.where(np.ptp(columns, axis=1) > 0, columns.var(axis=1), 1)
    mean, dof = columns.mean(axis=1), len(variance) + 3
    return Priors(mean, np.diag(variance / 2), beta=1 / 3, dof=dof, source="data")


def paper_priors(trials: Sequences, study: Study) -> Priors:
    """Chuk, Chan and Hsiao's: regions of about 14 pixels at the image's centre, and sparse chains.

    The paper gives no β0 or ν0, so these are its toolbox's. What it does not cover (durations, an
    image of unknown size) comes from the data.
    """
    priors = data_priors(trials)
    mean, scatter = priors.mean.copy(), priors.scatter.copy()
    for name, side in [("x", "width"), ("y", "height")]:
        if name in trials.features:
            d = trials.features.index(name)
            scatter[d, d] = 1 / 0.005
            mean[d] = study.stimuli[side].median() / 2 if study.has(side) else mean[d]
    return Priors(mean, scatter, 1.0, max(5, len(mean) + 2), 0.01, 0.01, "paper")


def likelier_priors(priors: Priors, models: Sequence[HMM]) -> Priors:
    """Empirical Bayes: the priors that make the models' expected counts and moments most likely."""
    from scipy.optimize import minimize
    from scipy.special import gammaln

    posteriors = [model.posterior for model in models if model.posterior]
    beta, means, scatter = (
        np.concatenate([getattr(posterior, name) for posterior in posteriors])
        for name in ("beta", "means", "scatter")
    )
    # Take the old priors out, in units of their own scale.
    unit = np.sqrt(priors.scatter.diagonal())
    weight, pulled = beta - priors.beta, (means - priors.mean) / unit
    centres = pulled * (beta / weight)[:, None]
    scatter = (scatter - priors.scatter) / np.outer(unit, unit)
    scatter -= priors.beta * pulled[:, :, None] * centres[:, None, :]
    counts = [
        [
            np.vstack([p.chain[rows] for p in posteriors if len(p.beta) == states]) - old
            for states in {len(p.beta) for p in posteriors}
        ]
        for rows, old in [(slice(1), priors.start), (slice(1, None), priors.transition)]
    ]
    size = len(unit)

    def unpack(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        scalars = np.exp(values[:4]) + np.array([0, 0, 0, size + 1])
        return scalars, values[4 : 4 + size], np.exp(values[4 + size :])

    def cost(values: np.ndarray) -> float:
        (*concentrations, beta, dof), mean, diagonal = unpack(values)
        offset = (centres - mean) * np.sqrt(beta * weight / (beta + weight))[:, None]
        after = np.diag(diagonal) + scatter + offset[:, :, None] * offset[:, None, :]
        halves = (dof - np.arange(size)) / 2
        evidence = np.sum(
            (gammaln(halves + weight[:, None] / 2) - gammaln(halves)).sum(axis=1)
            + (dof * np.log(diagonal).sum() - (dof + weight) * np.linalg.slogdet(after)[1]) / 2
            + size * np.log(beta / (beta + weight)) / 2
        )
        for each, tables in zip(concentrations, counts, strict=True):
            for rows in tables:
                total = each * rows.shape[1]
                evidence += np.sum(gammaln(total) - gammaln(total + rows.sum(axis=1)))
                evidence += np.sum(gammaln(each + rows) - gammaln(each))
        return -evidence / len(weight)

    first = np.r_[np.log(np.subtract(priors.scalars, [0, 0, 0, size + 1])), np.zeros(2 * size)]
    # The limits keep the priors proper when all regions are alike, or all points the same.
    limits = (
        np.log([(0.01, 100)] * 3 + [(1, 100)]).tolist() + [(None, None)] * size + [(-3, 3)] * size
    )
    (start, transition, beta, dof), mean, diagonal = unpack(minimize(cost, first, bounds=limits).x)
    learned = Priors(
        priors.mean + unit * mean, np.diag(diagonal * unit**2), beta, dof, start, transition
    )
    return replace(learned, source="learned")
