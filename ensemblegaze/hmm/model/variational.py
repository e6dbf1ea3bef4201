"""Fit a variational Bayes HMM to each of many sets of trials."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ...errors import as_counts, check_count, check_number
from ...parallel import spread
from ...recipes import Recipe
from .parameters import HMM, Posterior, likeliest_path, mean_and_scatter, moment_matrices
from .priors import Priors
from .sequences import Sequences

BATCH = 20_000  # fixations × restarts in one task: some hundredths of a second
LEAST_OCCUPANCY = 0.5  # a state that holds fewer fixations is only its prior, and is pruned
FIRST_STATES = (1, 2, 3)  # those of Chuk, Chan and Hsiao (2014)
MOST_STATES = 10  # a step costs the square of the states, and more regions are hard to read


@dataclass(frozen=True)
class Search:
    """How hard to look for each model.

    Every number in `states` is tried. A model that is best with the most, and uses them all, is
    then tried with one more, and so on up to `state_limit`.
    """

    states: tuple[int, ...]
    restarts: int
    seed: int
    tolerance: float = 1e-6
    max_steps: int = 500
    state_limit: int = 0

    def __post_init__(self) -> None:
        check_count("restarts", self.restarts)
        check_count("seed", self.seed, 0)
        check_count("max_steps", self.max_steps)
        check_number("tolerance", self.tolerance, 0, math.inf)

    @classmethod
    def of(cls, states: int | Iterable[int] | None, recipe: Recipe, *effort: Any) -> "Search":
        """Among the given `states` only, or as the recipe searches. `effort` is the next fields."""
        search = cls(as_counts("states", FIRST_STATES if states is None else states), *effort)
        rising = states is None and recipe.hmm_states == "while_rising"
        return replace(search, state_limit=MOST_STATES) if rising else search


def by_unit(trials: Sequences, unit: np.ndarray) -> tuple[Sequences, np.ndarray]:
    """The trials sorted by their unit, numbered from 0, and where each unit begins."""
    if (np.diff(unit) < 0).any():
        trials = trials.take(np.argsort(unit, kind="stable"))
    return trials, np.r_[0, np.bincount(unit).cumsum()]


def fit_units(trials: Sequences, unit: np.ndarray, priors: Priors, search: Search) -> list[HMM]:
    """A model of each unit's trials. It depends on no other unit, nor on the number of threads."""
    models = _best_among(trials, unit, priors, search)
    for k in range(max(search.states) + 1, search.state_limit + 1):
        full = np.array([model.states == k - 1 == max(model.bounds) for model in models])
        if not full.any():
            break
        going_on, renumbered = trials.take(full[unit]), (full.cumsum() - 1)[unit[full[unit]]]
        larger = _best_among(going_on, renumbered, priors, replace(search, states=(k,)))
        for m, model in zip(np.flatnonzero(full), larger, strict=True):
            bounds = models[m].bounds | model.bounds
            rose = _evidence(bounds[k], k) > _evidence(bounds[k - 1], k - 1)
            models[m] = replace(model if rose else models[m], bounds=bounds)
    return models


def _evidence(bound: Any, states: int) -> Any:
    """Each fit finds one of K! relabellings of the same model, and all are evidence for K."""
    return bound + math.lgamma(states + 1)


def _best_among(trials: Sequences, unit: np.ndarray, priors: Priors, search: Search) -> list[HMM]:
    """Each unit's best model with any of the search's `states`."""
    from . import _variational

    trials, units = by_unit(trials, unit)
    points, size = priors.whiten(trials.points), len(trials.features) + 1
    unit_cost = np.log(priors.root.diagonal()).sum()  # of each point, for having been whitened
    draws = {
        k: np.random.default_rng([search.seed, k]).random(
            (search.restarts if k > 1 else 1, size + k)
        )
        for k in search.states
    }

    def fit_batch(batch: np.ndarray) -> list[HMM]:
        count, fixations = len(batch) - 1, np.diff(trials.starts[batch])
        fits, bounds = [], []
        for k in search.states:
            counts, moments = np.zeros((count, k + 1, k)), np.zeros((count, k, size, size))
            history = np.zeros((count, search.max_steps))
            _variational.fit(
                points,
                trials.starts,
                batch,
                priors.scalars,
                draws[k],
                float(search.tolerance),
                counts,
                moments,
                history,
            )
            history -= unit_cost * fixations[:, None]
            steps = np.isfinite(history).sum(axis=1)
            fits.append((*_posteriors(counts, moments, priors), history, steps))
            bounds.append(history[np.arange(count), steps - 1])
        evidence = np.transpose(list(map(_evidence, bounds, search.states)))
        models = []
        for m, best in enumerate(evidence.argmax(axis=1)):
            posterior, kept, history, steps = fits[best]
            tried = {k: float(bound[m]) for k, bound in zip(search.states, bounds, strict=True)}
            path = history[m, : steps[m]].copy()
            gain = max(path[-1] - path[-2], 0) if len(path) > 1 else np.inf
            settled = gain < search.tolerance * fixations[m]
            model = _point_estimate(posterior, m, kept[m])
            models.append(HMM(*model[:4], trials.features, model[4], path, bool(settled), tried))
        return models

    task = trials.starts[units[:-1]] * search.restarts // BATCH
    edges = np.r_[np.unique(task, return_index=True)[1], len(task)]
    batches = [units[first : last + 1] for first, last in pairwise(edges)]
    return [model for models in spread(fit_batch, batches, "Fitting HMMs") for model in models]


def _posteriors(
    counts: np.ndarray, moments: np.ndarray, priors: Priors
) -> tuple[Posterior, np.ndarray]:
    """Many models' posteriors in the data's units and canonical order, and their states in use."""
    occupancy = moments[:, :, 0, 0]
    used = occupancy >= occupancy.max(axis=1, keepdims=True).clip(max=LEAST_OCCUPANCY)
    order, chains = likeliest_path(counts + _prior_chain(priors, used.shape[1]), used)
    moments = np.take_along_axis(moments, order[:, :, None, None], axis=1)
    dof = priors.dof + moments[:, :, 0, 0]
    moments = moments + _prior_moments(priors)
    means, scatter = mean_and_scatter(moments)
    root = priors.root
    scatter = root @ scatter @ root.T
    means, scatter = priors.mean + means @ root.T, (scatter + scatter.mT) / 2
    return Posterior(chains, moments[:, :, 0, 0], dof, means, scatter), used.sum(axis=1)


def _point_estimate(
    many: Posterior, m: int, k: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Posterior]:
    """The posterior means of the first `k` states of model `m`, and their posterior."""
    one = Posterior(many.chain[m, : k + 1, :k], *(values[m, :k] for values in many[1:]))
    chain = one.chain / one.chain.sum(axis=1, keepdims=True)
    covariances = one.scatter / (one.dof - one.means.shape[1] - 1)[:, None, None]
    return chain[0], chain[1:], one.means, covariances, one


def _prior_chain(priors: Priors, states: int) -> np.ndarray:
    return np.array([priors.start] + [priors.transition] * states)[:, None]


def _prior_moments(priors: Priors) -> np.ndarray:
    return np.diag([priors.beta] + [1.0] * len(priors.mean))


def count_moves(
    trials: Sequences, unit: np.ndarray, regions: HMM, first: np.ndarray | float, steps: int
) -> np.ndarray:
    """Each unit's expected starts and transitions among fixed regions, under flat priors.

    They are improved from the counts `first` for at most `steps` steps.
    """
    return settle_moves(trials, unit, regions, first, steps, Search.tolerance)[0]


def mean_chains(counts: np.ndarray) -> np.ndarray:
    """The probabilities that `count_moves` implies, with its flat priors."""
    return (1 + counts) / (1 + counts).sum(axis=2, keepdims=True)


def settle_moves(
    trials: Sequences,
    unit: np.ndarray,
    regions: HMM,
    first: np.ndarray | float,
    steps: int,
    tolerance: float,
) -> tuple[np.ndarray, np.ndarray]:
    """`count_moves`, and whether each unit's counts came to change by less than `tolerance`."""
    from . import _variational

    trials, units = by_unit(trials, unit)
    centre = regions.means.mean(axis=0)
    moments = moment_matrices(1, regions.means - centre, regions.covariances)
    forms = -np.linalg.inv(moments) / 2
    forms[:, 0, 0] -= np.linalg.slogdet(moments)[1] / 2
    counts = np.full((len(units) - 1, regions.states + 1, regions.states), first, float)
    flat = (1.0, 1.0, 1.0, 1.0)
    settled = _variational.fit_chains(
        trials.points - centre, trials.starts, units, forms, flat, steps, float(tolerance), counts
    )
    return counts, settled
