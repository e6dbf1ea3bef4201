"""Entropies and divergences of HMMs, in nats, by quasi-Monte Carlo integration."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ...errors import GazeError, check_count
from ...parallel import spread
from ..grouping.hmm_groups import LONGEST, HMMGroups
from ..model.fitting import Models
from ..model.parameters import HMM, Stack
from ..model.scoring import score

PATHS = 2048  # Sobol points: the error is then about 0.01 nats
PLACES = 3  # of the fixations whose entropies are reported


def entropies(model: HMM, length: int = PLACES) -> pd.Series:
    """Measure how unpredictable a model's fixations are.

    Parameters
    ----------
    model
        One of the values of `fit`'s result, or a group's HMM.
    length
        The fixations in a trial, for the overall entropy.

    Returns
    -------
    Series
        In nats. ``overall_entropy`` is per fixation. ``marginal_entropy_t`` is of fixation t alone,
        and ``conditional_entropy_t`` of fixation t given the one before. All depend on the unit of
        position.
    """
    check_count("length", length)
    paths = _paths(model, max(length, PLACES))
    values = {"overall_entropy": -_log_densities(model, paths)[:, :length].mean()}
    alone = -_log_densities(model, paths[:, :PLACES], transitions=False).mean(axis=0)
    values |= {f"marginal_entropy_{t + 1}": alone[t] for t in range(PLACES)}
    for t in range(PLACES - 1):
        pairs = _log_densities(model, paths[:, t : t + 2])
        values[f"conditional_entropy_{t + 2}"] = -pairs[:, 1].mean()
        model = replace(model, startprob=model.startprob @ model.transmat)
    return pd.Series(values)


def divergences(models: Mapping[Any, HMM], length: int | None = None) -> pd.DataFrame:
    """Symmetric Kullback-Leibler divergence per fixation: the mean of the two directions.

    It does not depend on the unit of position. `length` defaults to the median trial's.

    Parameters
    ----------
    models
        From `fit`, or any mapping from names to HMMs with the same features.

    Returns
    -------
    DataFrame
        Models × models, in nats.
    """
    hmms = list(models.values())
    if len({hmm.features for hmm in hmms}) != 1:
        raise GazeError("divergences needs one or more HMMs with the same features.")
    steps = _length(models, length)

    def row(source: HMM) -> list[float]:
        paths = _paths(source, steps)
        return [_log_densities(hmm, paths).mean() for hmm in hmms]

    expected = np.array(spread(row, hmms, "Divergences"))
    directed = expected.diagonal()[:, None] - expected
    index = models.index if isinstance(models, Models) else pd.Index(list(models))
    table = pd.DataFrame(((directed + directed.T) / 2).clip(0), index, index)
    table.attrs["length"] = steps
    return table


def viewer_measures(source: Models | HMMGroups, length: int | None = None) -> pd.DataFrame:
    """One row for each viewer: `entropies`, the steady state, and for a clustering, `score`.

    The number of states and the entropies are averaged over a viewer's models if there are several.
    With one each, the steady state and the mean divergence from each group's HMM are given too.

    Parameters
    ----------
    source
        Models by viewer, or a clustering of them.
    length
        The fixations in a trial, for entropies and divergences. None is the median trial's, up to
        20.
    """
    models = source.base if isinstance(source, HMMGroups) else source
    if not isinstance(models, Models) or "viewer" not in models.by:
        raise GazeError("viewer_measures needs models by viewer, or a clustering of them.")
    steps, hmms = _length(models, length), list(models.values())
    table = pd.DataFrame(spread(lambda hmm: entropies(hmm, steps), hmms, "Entropies"), models.index)
    table.insert(0, "states", [hmm.states for hmm in hmms])
    if len(models.by) > 1:
        table = table.groupby("viewer").mean()
    else:
        shares = pd.DataFrame([dict(enumerate(hmm.steady_state)) for hmm in hmms], models.index)
        table = table.join(shares.fillna(0).add_prefix("steady_state_"))
    if isinstance(source, HMMGroups):
        source.check_one_group_each("viewer_measures")
        table = score(source.models).assign(group=source.labels).join(table)
        for number, centre in source.models.items() if len(models.by) == 1 else []:
            apart = [divergences({0: hmm, 1: centre}, steps).iloc[0, 1] for hmm in hmms]
            table[f"divergence_{number}"] = pd.Series(apart, models.index)
    table.attrs = {
        "length": steps,
        "features": models.features,
        "recipe": models.recipe.record(),
        "excluded": dict(models.excluded),
    }
    return table


def _length(models: Mapping[Any, HMM], length: int | None) -> int:
    if length is None:
        return min(models.settings["length"], LONGEST) if isinstance(models, Models) else PLACES
    check_count("length", length)
    return length


@lru_cache(8)
def _draws(length: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    from scipy.special import ndtri
    from scipy.stats.qmc import Sobol

    even = Sobol(length * (1 + features), rng=0).random(PATHS).reshape(PATHS, length, -1)
    return even[..., 0], ndtri(even[..., 1:] + 2.0**-31)


def _paths(model: HMM, length: int) -> np.ndarray:
    """Paths × length × features: trials spread evenly over the model's distribution."""
    uniform, normal = _draws(length, len(model.features))
    thresholds, states = model.chain.cumsum(axis=1)[:, :-1], np.full((PATHS, length), -1)
    for t in range(length):
        states[:, t] = (uniform[:, t, None] >= thresholds[states[:, t - 1] + 1]).sum(axis=1)
    roots = np.linalg.cholesky(model.covariances)[states]
    return model.means[states] + np.einsum("ptij,ptj->pti", roots, normal)


def _log_densities(model: HMM, paths: np.ndarray, transitions: bool = True) -> np.ndarray:
    count, length, size = paths.shape
    points, starts = np.ascontiguousarray(paths).reshape(-1, size), np.arange(count + 1) * length
    return Stack.of([model]).log_densities(points, starts, 0, transitions).reshape(count, length)
