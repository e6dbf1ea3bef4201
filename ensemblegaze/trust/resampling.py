"""The one resampling loop: split a study's replicates in two, and analyse each half afresh."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from ..cluster.agreement import agreement
from ..errors import GazeError, check_count
from ..features.effects import codes_of
from ..parallel import spread
from ..results import Grouping
from ..study import ITEM, Axis, Study

Outcome = TypeVar("Outcome")
LEAST_REPLICATES = 4  # two in each half, so that a half has a scatter of its own


def replicates_of(study: Study, axis: Axis, replicate: str) -> tuple[str, float]:
    """What to resample, and how many of those a typical item has.

    Where viewers repeat trials on too few stimuli to resample those, trials stand in for them.
    """
    paths = study.scanpaths().index.to_frame(index=False)
    if replicate != "trial":
        count = paths.groupby(ITEM[axis])[replicate].nunique().median()
        if count >= LEAST_REPLICATES or axis == "stimuli":
            return replicate, count
    trials = paths.groupby(ITEM[axis]).size().median()
    return ("trial", trials) if replicate == "trial" or trials > count else (replicate, count)


def halves(
    study: Study, replicate: str, analyse: Callable[[Study], Outcome], splits: int, seed: int
) -> list[tuple[Outcome, Outcome]]:
    """Run `analyse` on both halves of each of `splits` random splits.

    `replicate` is what gets split: ``stimulus``, ``viewer``, or each viewer's ``trial``s.
    A split is left out if the analysis cannot apply to one of its halves.
    """
    check_count("splits", splits)
    paths = study.scanpaths()
    if replicate == "trial":
        unit, within = np.arange(len(paths.index)), paths.index.codes[0]
    else:
        unit, ids = codes_of(paths.index, replicate)
        within = np.zeros(len(ids))
    units = np.empty(len(paths.rows), np.int32)
    units[paths.rows] = unit.repeat(paths.lengths)
    work = partial(_one_split, study, units, within, analyse, seed)
    return [pair for pair in spread(work, range(splits), "Halves") if pair]


def repeatability(groups: Grouping, splits: int = 10, seed: int = 0) -> pd.DataFrame:
    """For each split, the ARI of the groups found in its two halves, and the smallest's share."""
    replicate, _ = replicates_of(groups.study, groups.axis, groups.replicate)
    pairs = halves(groups.study, replicate, partial(_labels, groups.refit), splits, seed)
    rows = [
        (agreement(*pair)["ari"], min(half.value_counts(normalize=True).min() for half in pair))
        for pair in pairs
        if pair[0].index.isin(pair[1].index).any()
    ]
    return pd.DataFrame(rows, columns=["ari", "smallest_share"], dtype=float).rename_axis("split")


def _labels(refit: Callable[[Study], Grouping], study: Study) -> pd.Series:
    return refit(study).labels


def _one_split(
    study: Study,
    units: np.ndarray,
    within: np.ndarray,
    analyse: Callable[[Study], Outcome],
    seed: int,
    split: int,
) -> tuple[Outcome, Outcome] | None:
    shuffled = np.lexsort((np.random.default_rng([seed, split]).random(len(within)), within))
    first = np.isin(np.arange(len(within)), shuffled[::2])[units]
    try:
        return analyse(study.select(first)), analyse(study.select(~first))
    except GazeError:
        return None
