"""A study's trials as sequences of points, which is all that an HMM sees."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...errors import GazeError, check_count
from ...recipes import Recipe, get_recipe
from ...screening import exclusions, kept_rows
from ...study import IDS, Study, check_study, rows_of

POSITION = ("x", "y")
Columns = str | Sequence[str] | None


def as_columns(columns: Columns) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else tuple(dict.fromkeys(columns or ()))


@dataclass(frozen=True)
class Sequences:
    """Trial ``i`` is row ``i`` of `table`, and ``points[starts[i]:starts[i + 1]]``."""

    table: pd.DataFrame  # viewer, stimulus, trial, and the columns that were asked for
    points: np.ndarray  # fixations × features
    lengths: np.ndarray
    rows: np.ndarray  # of each point, in the study's fixations
    features: tuple[str, ...]
    excluded: Mapping[str, int]
    recipe: Recipe

    def notes(self) -> dict[str, Any]:
        """What a table made from these trials records in its ``attrs``."""
        return {
            "features": self.features,
            "recipe": self.recipe.record(),
            "excluded": dict(self.excluded),
        }

    @cached_property
    def starts(self) -> np.ndarray:
        return np.r_[0, self.lengths.cumsum()]

    @property
    def places(self) -> np.ndarray:
        """Each point's place in its trial, from 0."""
        return np.arange(len(self.points)) - self.starts[:-1].repeat(self.lengths)

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Sum a value of each point over each trial."""
        return np.add.reduceat(values, self.starts[:-1])

    def take(self, which: np.ndarray) -> "Sequences":
        """The trials that a mask keeps, or those at some positions, which may repeat."""
        lengths = self.lengths[which]
        kept = rows_of(self.starts[:-1][which], lengths)
        table = self.table.iloc[which].reset_index(drop=True)
        return replace(
            self, table=table, points=self.points[kept], lengths=lengths, rows=self.rows[kept]
        )

    def units(self, by: Sequence[str]) -> tuple[np.ndarray, list[Hashable]]:
        """Number the trials by their values in some columns. Also returns those values, sorted."""
        if not by:
            return np.zeros(len(self.table), int), ["all"]
        codes, levels = zip(*(pd.factorize(self.table[c], sort=True) for c in by), strict=True)
        shape = [len(level) for level in levels]
        found, unit = np.unique(np.ravel_multi_index(codes, shape), return_inverse=True)
        places = np.unravel_index(found, shape)
        values = [level[place].tolist() for level, place in zip(levels, places, strict=True)]
        return unit, values[0] if len(by) == 1 else list(zip(*values, strict=True))

    def folds(self, by: Sequence[str], count: int, rng: np.random.Generator) -> np.ndarray:
        """Deal the trials into folds at random, evenly within each value of `by`."""
        return np.lexsort((rng.random(len(self.table)), self.units(by)[0])).argsort() % count


def read_sequences(
    study: Study, by: Columns = None, features: Columns = POSITION, recipe: str | Recipe = "robust"
) -> Sequences:
    """The trials that a recipe keeps. `by` names columns that have one value in each trial."""
    check_study(study)
    by, features = as_columns(by), as_columns(features)
    if not features:
        raise GazeError("An HMM needs at least one feature, such as 'x'.")
    extra = [name for name in dict.fromkeys(by + features) if name not in (*IDS, *POSITION)]
    for name in extra:
        study.require(name, "This HMM analysis")
    table = study.fixations
    inherited = {n: table["stimulus"].map(study.stimuli[n]) for n in extra if n not in table}
    table = table.assign(**inherited) if inherited else table
    for name in features:
        if not pd.api.types.is_numeric_dtype(table[name]):
            raise GazeError(f"The feature {name!r} is not numeric.")
    reasons = exclusions(study, get_recipe(recipe), "viewers" if "viewer" in by else "stimuli")
    reasons |= {f"no {n}": table[n].isna() | table[n].isin([np.inf, -np.inf]) for n in extra}
    keep, excluded = kept_rows(study, reasons, get_recipe(recipe))
    paths = study.scanpaths().only(keep)
    heads = paths.rows[paths.starts[:-1]]
    for name in set(by) - set(IDS):
        values = table[name].to_numpy()
        if (values[paths.rows] != values[heads].repeat(paths.lengths)).any():
            raise GazeError(
                f"The column {name!r} changes within a trial, so it cannot sort trials."
            )
    return Sequences(
        pd.DataFrame({name: table[name].array.take(heads) for name in (*IDS, *by)}, copy=False),
        np.column_stack([table[name].to_numpy(float)[paths.rows] for name in features]),
        paths.lengths,
        paths.rows,
        features,
        excluded,
        get_recipe(recipe),
    )


def subsample(
    study: Study, viewers: int = 100, trials: int = 60, fixations: int | None = None, seed: int = 0
) -> Study:
    """Take a random sample of a large study, to try HMMs on.

    Viewers keep the same stimuli as far as possible. The result's name says that it is a sample,
    and so does every sentence about it. A small enough study comes back as it is.

    Parameters
    ----------
    viewers, trials
        The most viewers to keep, and the most trials of each.
    fixations
        Keep only so many of each trial's first fixations. None keeps trials whole.
    """
    check_count("viewers", viewers)
    check_count("trials", trials)
    if fixations is not None:
        check_count("fixations", fixations)
    every, rng = read_sequences(study, recipe="paper"), np.random.default_rng(seed)
    viewer, stimulus = (every.units([name])[0] for name in ("viewer", "stimulus"))
    priority = rng.permutation(stimulus.max() + 1)[stimulus] + rng.random(len(stimulus))
    early = pd.Series(priority).groupby(viewer).rank().to_numpy() <= trials
    kept = every.take(early & (rng.permutation(viewer.max() + 1)[viewer] < viewers))
    wanted = kept.places < (fixations or np.inf)
    if (keep := np.bincount(kept.rows[wanted], minlength=len(study.fixations))).all():
        return study
    cut = "" if wanted.all() else f", cut to {fixations} fixations a trial"
    return replace(study.select(keep), name=f"a random sample of {study.name}{cut}")
