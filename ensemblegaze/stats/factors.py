"""The columns that are tested: categories or quantities, with one value in each trial."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from scipy.linalg import helmert

from ..errors import GazeError, did_you_mean
from ..study import IDS, NUMBERS, Scanpaths, Study, some_ids

MOST_CODES = 10  # whole numbers with more values than this are a count or an age, not codes
MOST_LEVELS = 30  # a column with more names the items, and its pairs run into the hundreds
MEAN = "mean "  # before a column's name, it asks for each viewer's mean


def is_quantity(values: pd.Series) -> bool:
    """Decimal numbers are, and so are whole numbers with more than ten values. Two values never.

    >>> is_quantity(pd.Series([0, 2, 5, 8])), is_quantity(pd.Series([0.1, 0.5, 0.7]))
    (False, True)
    """
    if not pd.api.types.is_numeric_dtype(values):
        return False
    distinct = values.dropna().unique().astype(float)
    return len(distinct) > MOST_CODES or (len(distinct) > 2 and bool((distinct % 1).any()))


def is_missing(values: pd.Series) -> np.ndarray:
    endless = values.dtype.kind in "fO" and values.dtype != "str" and values.isin([np.inf, -np.inf])
    return (values.isna() | endless).to_numpy()


@dataclass(frozen=True, eq=False)
class Factor:
    """One column of a design. A quantity has no `levels`."""

    name: str
    levels: tuple[Any, ...]
    values: np.ndarray  # of each trial: its level's position, or the quantity

    @classmethod
    def of(cls, values: pd.Series, category: bool = False) -> "Factor":
        name = str(values.name)
        if is_quantity(values := values.infer_objects()) and not category:
            return cls(name, (), values.to_numpy(float))
        codes, levels = pd.factorize(values, sort=True)
        if len(levels) < 2:
            only = levels.tolist()[0]
            raise GazeError(f"Every trial has {name} = {only!r}, so there is nothing to compare.")
        if len(levels) > MOST_LEVELS:
            raise GazeError(
                f"{name!r} has {len(levels):,} different values ({some_ids(levels, 3)}), and at "
                f"most {MOST_LEVELS} can be compared. A quantity must hold only numbers."
            )
        return cls(name, tuple(levels.tolist()), codes)

    def over(self, values: pd.Series) -> "Factor":
        """The same column in other trials, which must have all its levels."""
        if values.nunique() < max(len(self.levels), 2):
            raise GazeError(f"Some values of {self.name!r} do not occur in these trials.")
        return (
            Factor.of(values, True) if self.levels else replace(self, values=values.to_numpy(float))
        )

    @property
    def columns(self) -> np.ndarray:
        """Trials × degrees of freedom. The codes are orthonormal, as repeated measures need."""
        if self.levels:
            return helmert(len(self.levels)).T[self.values]
        return ((self.values - self.values.mean()) / self.values.std())[:, None]

    @property
    def contrasts(self) -> dict[tuple[Any, ...], np.ndarray]:
        """What turns coefficients into a later level minus an earlier one, or into a slope."""
        if not self.levels:
            return {(): np.array([1 / self.values.std()])}
        codes = helmert(len(self.levels)).T
        pairs = combinations(range(len(self.levels)), 2)
        return {(self.levels[b], self.levels[a]): codes[b] - codes[a] for a, b in pairs}

    def is_constant_in(self, units: np.ndarray) -> bool:
        one = np.empty(units.max() + 1, self.values.dtype)
        one[units] = self.values
        return bool((one[units] == self.values).all())


def trial_columns(study: Study, names: Sequence[str]) -> pd.DataFrame:
    """Take some of your columns, with one value for each trial.

    Parameters
    ----------
    names
        Columns of the fixations or of the stimuli. ``"mean accuracy"`` is each viewer's mean of
        ``accuracy`` over their trials.

    Returns
    -------
    DataFrame
        By viewer, stimulus and trial.
    """
    paths = study.scanpaths()
    return pd.DataFrame({name: trial_values(study, paths, name) for name in names}, paths.index)


def trial_values(study: Study, paths: Scanpaths, name: str) -> ExtensionArray:
    """One of the `trial_columns`."""
    if name in study.fixations:
        return study.fixations[name].array.take(_labelled_rows(study, paths, name))
    if name in study.stimuli:
        return study.stimuli[name].reindex(paths.index.levels[1]).array.take(paths.index.codes[1])
    if name.startswith(MEAN) and _is_number(study, name.removeprefix(MEAN)):
        means = item_means(study, "viewer", name.removeprefix(MEAN))
        return means.reindex(paths.index.levels[0]).array.take(paths.index.codes[0])
    own = ", ".join(map(repr, own_columns(study))) or "none"
    hint = did_you_mean(name, own_columns(study))
    raise GazeError(f"{study.name} has no column {name!r}.{hint} Its own columns are: {own}.")


def own_columns(study: Study) -> list[str]:
    """The user's columns of the fixations and of the stimuli."""
    ours = {*IDS, *NUMBERS, "viewer_known", "width", "height", "image"}
    return [name for name in dict.fromkeys([*study.fixations, *study.stimuli]) if name not in ours]


def item_means(study: Study, item: str, column: str) -> pd.Series:
    """Each viewer's or stimulus's mean of a column. A trial counts once, however long it is."""
    values = study.fixations[column].astype(float).replace([np.inf, -np.inf], np.nan)
    trials = values.groupby([study.fixations[name] for name in IDS]).mean()
    return trials.groupby(item).mean()


def _labelled_rows(study: Study, paths: Scanpaths, name: str) -> np.ndarray:
    """A row of each trial that holds its value. Some exports give it in only one."""
    codes, firsts = pd.factorize(study.fixations[name])[0][paths.rows], paths.starts[:-1]
    places = np.where(codes < 0, firsts[paths.owner], np.arange(len(codes)))
    labelled = np.maximum.reduceat(places, firsts)
    if ((codes != codes[labelled][paths.owner]) & (codes >= 0)).any():
        raise GazeError(
            f"The column {name!r} changes within a trial, so it cannot sort trials. If it marks "
            "separate showings, they need different values in the trial column."
            + f" {MEAN + name!r} is each viewer's mean."
            * _is_number(study, name)
        )
    return paths.rows[labelled]


def _is_number(study: Study, name: str) -> bool:
    return name in study.fixations and pd.api.types.is_numeric_dtype(study.fixations[name])
