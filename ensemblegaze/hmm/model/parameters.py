"""One HMM of gaze, and many of them in padded arrays for the kernels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...errors import GazeError
from ...results import Shown
from ...words import counted
from .sequences import POSITION


class Posterior(NamedTuple):
    """Dirichlet parameters of the chain, and Normal-Wishart parameters of each state."""

    chain: np.ndarray  # α in row 0, then ε
    beta: np.ndarray
    dof: np.ndarray  # ν
    means: np.ndarray  # m
    scatter: np.ndarray  # the inverse of W


@dataclass(frozen=True, eq=False, repr=False)
class HMM(Shown):
    """Gaussian regions of interest, and the probabilities of starting in and moving among them.

    Fitted states are in the order of the most likely path: state 0 is the likeliest start, and each
    next state is the likeliest move to one not yet visited. Make your own with `HMM.build`.

    Attributes
    ----------
    startprob, transmat, means, covariances
        As in hmmlearn: a row of `transmat` is the state that a saccade leaves.
    posterior
        Of a fitted model, whose parameters above are its means.
    history
        The variational bound at each step of the winning restart.
    converged
        False if the steps ran out first.
    bounds
        The best bound for each number of states that was tried.
    """

    startprob: np.ndarray
    transmat: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    features: tuple[str, ...] = POSITION
    posterior: Posterior | None = None
    history: np.ndarray = field(default_factory=lambda: np.empty(0))
    converged: bool = True
    bounds: dict[int, float] = field(default_factory=dict)

    @classmethod
    def build(
        cls,
        means: ArrayLike,
        covariances: ArrayLike,
        startprob: ArrayLike | None = None,
        transmat: ArrayLike | None = None,
        features: Iterable[str] = POSITION,
    ) -> "HMM":
        """Make a model from numbers of your own, and check them.

        Parameters
        ----------
        means
            The centre of each state: states × features.
        covariances
            A matrix for each state, or one for them all.
        startprob, transmat
            The probabilities of starting in each state, and of moving from each (rows) to each
            (columns). By default they are even.
        features
            The columns of the fixations that the model describes.

        Examples
        --------
        >>> model = HMM.build([[120, 180], [200, 180]], 15**2 * np.eye(2))
        >>> model.steady_state.round(3).tolist()
        [0.5, 0.5]
        """
        features = tuple(features)
        try:
            centres = np.array(means, float).reshape(len(np.asarray(means)), len(features))
            states, size = centres.shape
            shapes = np.array(np.broadcast_to(np.asarray(covariances, float), (states, size, size)))
            even = np.ones((states, states)) / states
            start = np.array(even[0] if startprob is None else startprob, float).reshape(states)
            moves = np.array(even if transmat is None else transmat, float).reshape(states, states)
        except (ValueError, TypeError, IndexError) as error:
            raise GazeError(f"The parameters' shapes do not fit {features}: {error}") from error
        chain = np.vstack([start, moves])
        if not ((chain >= 0).all() and np.allclose(chain.sum(axis=1), 1)):
            raise GazeError(
                "startprob and each row of transmat must be probabilities that sum to 1."
            )
        if not (np.isfinite(centres).all() and is_covariance(shapes)):
            raise GazeError(
                "Means must be finite, and covariances symmetric and positive definite."
            )
        return cls(start, moves, centres, shapes, features)

    @property
    def states(self) -> int:
        return len(self.startprob)

    @property
    def chain(self) -> np.ndarray:
        """`startprob` above `transmat`."""
        return np.vstack([self.startprob, self.transmat])

    @property
    def steady_state(self) -> np.ndarray:
        """The long-run share of fixations in each state. It is defined for any chain."""
        # Pausing half the time changes no share, and stops a cycle from oscillating.
        moves = (self.transmat + np.eye(self.states)) / 2
        for _ in range(40):
            moves = moves @ moves
            moves /= moves.sum(axis=1, keepdims=True)
        return self.startprob @ moves

    def spread(self, length: int) -> pd.Series:
        """The standard deviation of each feature over the first `length` fixations of trials."""
        share = Stack.of([self]).occupancy(length)[0]
        variance = self.covariances.diagonal(0, 1, 2) + (self.means - share @ self.means) ** 2
        return pd.Series(np.sqrt(share @ variance), list(self.features))

    def to_hmmlearn(self) -> Any:
        """The same model as a ``hmmlearn.hmm.GaussianHMM``, to sample, decode or score with."""
        from hmmlearn.hmm import GaussianHMM

        model = GaussianHMM(self.states, covariance_type="full", init_params="")
        model.n_features = len(self.features)
        model.startprob_, model.transmat_ = self.startprob.copy(), self.transmat.copy()
        model.means_, model.covars_ = self.means.copy(), self.covariances
        return model

    def summary(self) -> str:
        text = f"An HMM of {', '.join(self.features)} with {counted(self.states, 'state')}"
        return text + ("." if self.converged else " (not converged).")

    def details(self) -> pd.DataFrame:
        names = [*self.features, *(f"{name}_sd" for name in self.features), "start"]
        deviations = np.sqrt(self.covariances.diagonal(0, 1, 2))
        table = pd.DataFrame(np.c_[self.means, deviations, self.startprob], columns=names)
        moves = pd.DataFrame(self.transmat).add_prefix("to_")
        return table.join(moves).assign(steady_state=self.steady_state).rename_axis("state")


def describe(models: Mapping[Any, HMM]) -> pd.DataFrame:
    """The parameters of some `models` as one table, with a row for each state."""
    tables = [model.details() for model in models.values()]
    keys = [", ".join(map(str, key)) if isinstance(key, tuple) else key for key in models]
    return pd.concat(tables, keys=keys, names=["model"])


def is_covariance(matrices: np.ndarray) -> bool:
    finite = np.isfinite(matrices).all() and np.allclose(matrices, matrices.mT)
    return bool(finite and (np.linalg.eigvalsh(matrices) > 0).all())


class Stack(NamedTuple):
    """Models padded to one size with states that cannot be reached."""

    chains: np.ndarray  # models × (1 + states) × states
    means: np.ndarray
    covariances: np.ndarray
    states: np.ndarray

    @classmethod
    def of(cls, models: Iterable[HMM]) -> "Stack":
        models = list(models)
        states = np.array([model.states for model in models])
        count, most, size = len(models), states.max(), len(models[0].features)
        chains, means = np.zeros((count, most + 1, most)), np.zeros((count, most, size))
        covariances = np.tile(np.eye(size), (count, most, 1, 1))
        for m, (model, k) in enumerate(zip(models, states.tolist(), strict=True)):
            chains[m, 0, :k], chains[m, 1 : k + 1, :k] = model.startprob, model.transmat
            means[m, :k], covariances[m, :k] = model.means, model.covariances
        return cls(chains, means, covariances, states)

    def occupancy(self, length: int) -> np.ndarray:
        """Each state's expected share of the first `length` fixations."""
        shares = [self.chains[:, 0]]
        while len(shares) < length:
            shares.append(np.einsum("mi,mij->mj", shares[-1], self.chains[:, 1:]))
        return np.mean(shares, axis=0)

    def log_densities(
        self, points: np.ndarray, starts: np.ndarray, model_of: ArrayLike, transitions: bool = True
    ) -> np.ndarray:
        """Of each point under its trial's model: given the earlier points, or only its place."""
        from ._scoring import log_densities

        whiteners = np.linalg.inv(np.linalg.cholesky(self.covariances))
        constants = np.log(whiteners.diagonal(0, 2, 3) / np.sqrt(2 * np.pi)).sum(axis=2)
        model_of = np.full(len(starts) - 1, model_of, np.int64)
        return log_densities(
            points, starts, model_of, self.chains, self.means, whiteners, constants, transitions
        )


def likeliest_path(chains: np.ndarray, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each model's states in canonical order, the unused ones last, and its reordered chain."""
    models = np.arange(len(chains))
    order = np.empty(used.shape, int)
    penalty, row = np.where(used, 0.0, 2.0), np.zeros_like(models)
    shares = (chains / chains.sum(axis=2, keepdims=True)).round(9)
    for place in range(used.shape[1]):
        order[:, place] = state = (shares[models, row] - penalty).argmax(axis=1)
        penalty[models, state], row = np.inf, state + 1
    rows = np.c_[np.zeros_like(models), order + 1]
    return order, chains[models[:, None, None], rows[:, :, None], order[:, None]]


def moment_matrices(weights: ArrayLike, means: np.ndarray, scatter: np.ndarray) -> np.ndarray:
    """The sum of ``z z'``, for ``z = (1, x)``, over points of this weight, mean and scatter."""
    z = np.insert(means, 0, 1, axis=-1)
    moments = np.asarray(weights)[..., None, None] * z[..., None] * z[..., None, :]
    moments[..., 1:, 1:] += scatter
    return moments


def mean_and_scatter(moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of `moment_matrices`."""
    means = moments[..., 0, 1:] / moments[..., 0, :1]
    scatter = moments[..., 1:, 1:] - moments[..., 1:, :1] * means[..., None, :]
    return means, (scatter + scatter.mT) / 2
