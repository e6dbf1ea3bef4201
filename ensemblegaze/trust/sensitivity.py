"""How much do the groups depend on choices that could have gone another way?"""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from ..cluster.agreement import agreement
from ..cluster.ensemble import consensus
from ..errors import GazeError, as_counts
from ..recipes import PAPER, ROBUST
from ..study import Axis, Study
from .resampling import repeatability

TIMING = ("count", "log_duration", "log_duration_sd")
POSITION = ("amplitude", "dispersion", "centre_distance")
CHOICES = {
    ("robust", "all"): ROBUST,
    ("robust", "timing only"): replace(ROBUST, measures=TIMING),
    ("robust", "position only"): replace(ROBUST, measures=POSITION),
    ("robust", "all, unweighted"): replace(ROBUST, weighting="equal"),
    ("paper", "all"): PAPER,
}


def sensitivity(
    study: Study,
    axis: Axis = "viewers",
    k: Iterable[int] | int = (2, 3, 4),
    *,
    splits: int = 0,
    seed: int = 0,
) -> pd.DataFrame:
    """See whether the groups survive another recipe, other features or another k.

    Parameters
    ----------
    study, axis, seed
        As in `consensus`.
    k
        One number of groups, or several.
    splits
        How many times to split the study, and compare the groups of its halves. 0 makes no halves.

    Returns
    -------
    DataFrame
        By k, recipe and features: the groups' ``sizes``, their ARI with the default's groups and,
        with `splits`, the mean ARI between halves. A choice that the study does not allow has its
        reason under ``sizes``.
    """
    rows = {}
    for count in as_counts("k", k):
        default = consensus(study, axis, count, ROBUST, seed)
        for choice, recipe in CHOICES.items():
            try:
                groups = consensus(study, axis, count, recipe, seed)
            except GazeError as error:
                rows[(count, *choice)] = {"sizes": str(error)}
                continue
            aside = f" ({len(groups.set_aside)} set aside)" * bool(groups.set_aside)
            row = {
                "sizes": ", ".join(map(str, groups.sizes)) + aside,
                "ari_with_default": agreement(groups, default)["ari"],
            }
            if splits:
                row["ari_between_halves"] = repeatability(groups, splits, seed)["ari"].mean()
            rows[(count, *choice)] = row
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.rename_axis(["k", "recipe", "features"])
