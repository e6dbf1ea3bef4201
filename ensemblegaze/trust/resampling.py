"""The one resampling loop: split a study's replicates in two, and analyse each half afresh."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from ..cluster.agreement import agreement
from ..errors import GazeError, check_choice, check_count
from ..features.effects import codes_of
from ..features.reliability import LEAST_REPLICATES
from ..parallel import spread
from ..results import Grouping
from ..stats.factors import trial_values
from ..study import IDS, ITEM, Axis, Scanpaths, Study
from ..words import plain

Outcome = TypeVar("Outcome")
Split = tuple[np.ndarray, np.ndarray]  # masks of a study's scanpaths
LIGHT_SCANPATHS = 5000  # with fewer, two threads were measured to be slower than one
MOST_PARTS = 8  # of a long trial: four in each half
PART_FIXATIONS = 10  # at least, about as many as a usual trial on a picture has


def replicates_of(paths: pd.MultiIndex, axis: Axis, replicate: str) -> tuple[str, float]:
    """What to resample, and how many of those a typical item has.

    Where viewers repeat trials on too few stimuli to resample those, trials stand in for them.
    """
    table = pd.DataFrame(dict(zip(IDS, paths.codes, strict=True)))
    if replicate != "trial":
        count = table.groupby(ITEM[axis])[replicate].nunique().median()
        if count >= LEAST_REPLICATES or axis == "stimuli":
            return replicate, count
    trials = table.groupby(ITEM[axis]).size().median()
    return ("trial", trials) if replicate == "trial" or trials > count else (replicate, count)


def cut_into_parts(study: Study) -> Study:
    """Long trials as several, each a run of equally many fixations. Short ones stay whole."""
    paths = study.scanpaths()
    parts = int(min(MOST_PARTS, np.median(paths.lengths) // PART_FIXATIONS))
    if parts < 2:
        return study
    place = np.arange(len(paths.rows)) - paths.starts[paths.owner]
    part = np.empty(len(place), int)
    part[paths.rows] = 1 + place * parts // paths.lengths[paths.owner]
    trials = (
        study.fixations["trial"] + ", part " + pd.Series(part, study.fixations.index).astype("str")
    )
    return replace(study, fixations=study.fixations.assign(trial=trials), in_parts=True)


def random_splits(paths: pd.MultiIndex, replicate: str, splits: int, seed: int) -> list[Split]:
    """Halves of the ``stimulus`` or ``viewer`` ids, or of each viewer's ``trial``s."""
    check_choice("replicate", replicate, IDS)
    check_count("splits", splits)
    if replicate == "trial":
        unit, within = np.arange(len(paths)), paths.codes[0]
    else:
        unit, ids = codes_of(paths, replicate)
        within = np.zeros(len(ids))
    found = []
    for split in range(splits):
        shuffled = np.lexsort((np.random.default_rng([seed, split]).random(len(within)), within))
        first = np.isin(np.arange(len(within)), shuffled[::2])[unit]
        found.append((first, ~first))
    return found


def named_split(study: Study, paths: Scanpaths, column: str) -> tuple[Split, list[str]]:
    """The `paths` with each of a column's two values, and those values.

    They are the study's scanpaths, or parts of them.
    """
    whole = study.scanpaths()
    codes, levels = pd.factorize(pd.Series(trial_values(study, whole, column)), sort=True)
    if len(levels) != 2:
        raise GazeError(
            f"split needs a column with two values, and {column!r} has {len(levels):,}. "
            "Keep two with study.select."
        )
    own = whole.by_row(codes)[paths.rows[paths.starts[:-1]]]
    return (own == 0, own == 1), list(map(plain, levels))


def in_halves(
    analyse: Callable[[np.ndarray], Outcome], splits: list[Split]
) -> list[tuple[Outcome, Outcome]]:
    """A split is left out if the analysis cannot apply to one of its halves."""
    light = len(splits[0][0]) < LIGHT_SCANPATHS
    return [pair for pair in spread(partial(_both, analyse), splits, "Halves", light) if pair]


def halves(
    study: Study, replicate: str, analyse: Callable[[Study], Outcome], splits: int, seed: int
) -> list[tuple[Outcome, Outcome]]:
    """Run any analysis on both halves of some random splits.

    Parameters
    ----------
    replicate
        What gets split: ``stimulus``, ``viewer``, or each viewer's ``trial``s.
    analyse
        Takes half of the study. If it raises `GazeError`, that split is left out.
    splits, seed
        How many splits, and which.

    Returns
    -------
    list
        For each split, the pair of results.
    """
    paths = study.scanpaths()
    masks = random_splits(paths.index, replicate, splits, seed)
    return in_halves(lambda keep: analyse(study.select(paths.by_row(keep))), masks)


def repeatability(groups: Grouping, splits: int = 10, seed: int = 0) -> pd.DataFrame:
    """Make a grouping again in both halves of its study, and see how well they agree.

    Parameters
    ----------
    groups
        Any grouping.
    splits, seed
        How many random splits, and which.

    Returns
    -------
    DataFrame
        By split: the ``ari`` between the halves' groups, and the smallest group's share of the
        items.
    """
    replicate, _ = replicates_of(groups.study.scanpaths().index, groups.axis, groups.replicate)
    pairs = halves(groups.study, replicate, lambda half: groups.refit(half).labels, splits, seed)
    rows = [
        (agreement(*pair)["ari"], min(half.value_counts(normalize=True).min() for half in pair))
        for pair in pairs
        if pair[0].index.isin(pair[1].index).any()
    ]
    return pd.DataFrame(rows, columns=["ari", "smallest_share"], dtype=float).rename_axis("split")


def _both(analyse: Callable[[np.ndarray], Outcome], split: Split) -> tuple[Outcome, Outcome] | None:
    with suppress(GazeError):
        if all(keep.any() for keep in split):
            return analyse(split[0]), analyse(split[1])
    return None
