"""Conditions that the verdict pools: one that changes gaze strongly, or one dealt out in lists."""

import numpy as np
import pandas as pd
from scipy.special import chdtri

from ...features.effects import joint_effects
from ...features.matrix import feature_tensor
from ...recipes import MEANINGS, Recipe
from ...study import IDS, NUMBERS, Axis, Study
from ...words import plain

MOST_LEVELS = 8  # a column with more values is a measurement or a label, not a condition
LIST_SHARE = 0.2  # of the variance in who met what: four lists give three thirds
STRONG = 0.14  # of the variance: Cohen's large effect


def trial_conditions(study: Study) -> dict[str, pd.Series]:
    """The user's columns that have one of a few values in each trial, and change within viewers.

    Each is given as a code by scanpath, NaN where it is missing.
    """
    paths, conditions = study.scanpaths(), {}
    ends = paths.rows[np.r_[paths.starts[:-1], paths.starts[1:] - 1]]
    for name in study.fixations.columns.difference([*IDS, *NUMBERS, "viewer_known"], sort=False):
        values = study.fixations[name].take(ends)
        codes = pd.factorize(values.astype("str") if values.dtype == object else values)[0]
        first, last = np.split(codes, 2)
        if 0 < first.max() < MOST_LEVELS and (first == last).all():
            condition = pd.Series(first, paths.index).where(first >= 0)
            if condition.groupby("viewer").nunique().max() > 1:
                conditions[name] = condition
    return conditions


def counterbalanced_lists(study: Study) -> list[pd.DataFrame]:
    """For each condition that came in a few fixed lists, viewers × scores that tell which."""
    lists = []
    for condition in trial_conditions(study).values():
        cells = condition.groupby(["viewer", "stimulus"]).mean().unstack()
        cells = cells.sub(cells.mean(axis=1), axis=0)  # a viewer's own rate is no list
        pattern = (cells - cells.mean()).fillna(0).to_numpy()
        vectors, sizes, _ = np.linalg.svd(pattern, full_matrices=False)
        if (fixed := sizes**2 > LIST_SHARE * max((sizes**2).sum(), 1e-9)).any():
            lists.append(pd.DataFrame(vectors[:, fixed], cells.index))
    return lists


def pooled_condition(study: Study, axis: Axis, recipe: Recipe, known: str | None = None) -> str:
    """A sentence on the condition, other than `known`, that changes gaze most, or nothing."""
    within = {name: codes for name, codes in trial_conditions(study).items() if name != known}
    if not within:
        return ""
    tensor = feature_tensor(study, recipe, axis)
    # What is left once each viewer's and each stimulus's own level is taken out.
    residuals = pd.DataFrame(joint_effects(tensor, axis).residuals, tensor.index, tensor.columns)
    shares = {}
    for name, condition in within.items():
        levels = residuals.groupby(condition.reindex(tensor.index).to_numpy())
        explained = (levels.sum() ** 2).div(levels.size(), axis=0).sum()
        by_chance = chdtri(max(levels.ngroups - 1, 1), 0.01) / len(residuals)
        shares[name] = explained / (residuals**2).sum().clip(1e-12) - by_chance
    table = pd.concat(shares)
    if table.empty or table.max() < STRONG:
        return ""
    name, measure = table.idxmax()
    return (
        f"Trials were pooled over {plain(name)}, which strongly changes the {MEANINGS[measure]}. "
        "Its levels, analysed one at a time, may give another answer."
    )
