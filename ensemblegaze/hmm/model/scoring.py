"""How likely trials are under given HMMs, and which states they pass through."""

from typing import Any

import numpy as np
import pandas as pd

from ...errors import GazeError
from ...study import IDS, Study
from .fitting import Models
from .parameters import HMM, Stack
from .sequences import Sequences, read_sequences

Given = dict[str, Any] | None


def model_numbers(models: Models, trials: Sequences, given: Given = None) -> np.ndarray:
    """The position of each trial's model, or −1. `given` overrides the trials' columns."""
    if not models.by:
        return np.zeros(len(trials.table), int)
    keys = trials.table.assign(**(given or {}))[list(models.by)]
    return models.index.get_indexer(keys.set_index(list(models.by)).index)


def trial_scores(
    models: Models, trials: Sequences, given: Given = None, transitions: bool = True
) -> np.ndarray:
    """Each trial's log-likelihood under its model, or NaN if it has none."""
    numbers = model_numbers(models, trials, given)
    stack = Stack.of(models.values())
    densities = stack.log_densities(trials.points, trials.starts, numbers.clip(0), transitions)
    return np.where(numbers < 0, np.nan, trials.totals(densities))


def log_likelihood(
    models: Models | HMM, study: Study | None = None, transitions: bool = True
) -> pd.DataFrame:
    """Each trial's ``fixations`` and ``log_likelihood``: under one HMM, or its own of some models.

    Without `transitions`, a fixation is scored by the mixture of regions at its place in a trial.

    Parameters
    ----------
    models, study
        With no study, models are applied to the one that they were fitted to.

    Returns
    -------
    DataFrame
        By viewer, stimulus and trial, in nats. NaN for a trial that has no model.
    """
    models, trials = _prepare(models, study)
    scores = trial_scores(models, trials, None, transitions)
    index = pd.MultiIndex.from_frame(trials.table[IDS])
    return _noted(
        pd.DataFrame({"fixations": trials.lengths, "log_likelihood": scores}, index), trials
    )


def decode(models: Models | HMM, study: Study | None = None) -> pd.Series:
    """Assign each fixation to its state on its trial's most likely path.

    Parameters
    ----------
    models, study
        As in `log_likelihood`.

    Returns
    -------
    Series
        Indexed like ``study.fixations``. It is missing where a fixation was left out, or has no
        model.
    """
    models, trials = _prepare(models, study)
    numbers, hmms = model_numbers(models, trials), list(models.values())
    index = (study or models.own_study()).fixations.index
    states = np.full(len(index), np.nan)
    for number, which in pd.Series(numbers).groupby(numbers).indices.items():
        if number >= 0:
            own = trials.take(which)
            states[own.rows] = hmms[number].to_hmmlearn().predict(own.points, own.lengths)
    return pd.Series(states, index, name="state").astype("Int64")


def score(groups: Models, study: Study | None = None) -> pd.DataFrame:
    """Score viewers, new or not, by how well each group's HMM describes them.

    Parameters
    ----------
    groups
        Group HMMs: the ``models`` of a clustering, or those from `load`.
    study
        The viewers to score. None is the study that the models were fitted to.

    Returns
    -------
    DataFrame
        By viewer: the log-likelihood per fixation under each group, and the likeliest ``group``.
        With two groups, also ``ab_scale``, (L0 − L1) / (|L0| + |L1|), and ``log_ratio``, L0 − L1.
        Only the last is free of the unit of position. Trials on stimuli that have no group HMMs
        are left out, and counted in ``attrs["excluded"]``.
    """
    if not (isinstance(groups, Models) and groups.of_groups):
        raise GazeError("score needs group HMMs: the `models` of a clustering.")
    trials, numbers = groups.trials(study), groups.index.unique("group")
    totals = pd.DataFrame(
        {number: trial_scores(groups, trials, {"group": number}) for number in numbers}
    )
    known = totals.notna().all(axis=1).to_numpy()
    if not known.any():
        raise GazeError("The study has none of the stimuli that the group HMMs were made for.")
    sums = totals.assign(fixations=trials.lengths)[known].groupby(trials.table["viewer"]).sum()
    means = sums[numbers].div(sums["fixations"], axis=0)
    table = means.add_prefix("log_likelihood_").assign(group=means.idxmax(axis=1).astype(int))
    if len(numbers) == 2:
        ratio = means[0] - means[1]
        table = table.assign(ab_scale=ratio / means.abs().sum(axis=1), log_ratio=ratio)
    table = _noted(table.rename_axis(columns=None), trials)
    if not known.all():
        table.attrs["excluded"]["stimulus without group HMMs"] = int(trials.lengths[~known].sum())
    return table


def _prepare(models: Models | HMM, study: Study | None) -> tuple[Models, Sequences]:
    if isinstance(models, HMM):
        if study is None:
            raise GazeError("A single HMM needs a study to be applied to.")
        return Models({"all": models}, (), {}), read_sequences(study, None, models.features)
    if not isinstance(models, Models) or models.of_groups:
        raise GazeError("Expected the result of hmm.fit, or one HMM, such as groups.models[0].")
    return models, models.trials(study)


def _noted(table: pd.DataFrame, trials: Sequences) -> pd.DataFrame:
    table.attrs = trials.notes()
    return table
