"""The heat map approach that HMMs are compared with: two conditions, tested cell by cell."""

import numpy as np
import pandas as pd

from ...errors import GazeError
from ...recipes import Recipe
from ...stats.design import Design
from ...stats.relabelling import p_values
from ...stats.unit_maps import Grid, TrialGaze
from ...stats.units import Reduction
from ...stats.wording import permuting
from ...study import Study
from ..model.sequences import read_sequences


def pixel_test(
    study: Study,
    condition: str,
    *,
    recipe: str | Recipe = "robust",
    smoothing: float | None = None,
    permutations: int = 999,
    seed: int = 0,
) -> pd.DataFrame:
    """Compare the pooled fixation maps of a column's two values, cell by cell.

    The test respects the design, as in `ensemblegaze.compare`, whose maps find wide and weak
    differences more readily.

    Parameters
    ----------
    condition
        A column with one value in each trial.
    smoothing
        The SD of the Gaussian in pixels. By default, 4% of the gaze's longer side.

    Returns
    -------
    DataFrame
        By ``y, x``: the ``difference`` in the percentage of a trial's fixations (the second value's
        minus the first's), its own ``p``, and ``p_adjusted`` for the search over the whole map.
        Both are 1 where hardly anyone looked. ``attrs["caveats"]`` says whom the result speaks of.
    """
    trials = read_sequences(study, ["viewer", condition], recipe=recipe)
    if len(values := trials.units([condition])[1]) > 2:
        raise GazeError(f"The pixel test needs two values of {condition!r}, not {len(values)}.")
    design, grid = Design.of(trials.table, condition), Grid.around(trials.points, smoothing)
    gaze = TrialGaze(grid, trials.points, np.ones(len(trials.points)), trials.lengths)
    tables = [
        _test(way, gaze.take(design.kept), permutations, seed) for way in design.ways[condition]
    ]
    table = tables[0].assign(
        **{p: np.max([t[p] for t in tables], axis=0) for p in ("p", "p_adjusted")}
    )
    table.attrs = trials.notes() | {
        "condition": condition,
        "values": values,
        "permutations": permutations,
        "seed": seed,
        "data": repr(study),
        "caveats": design.caveats,
        "procedure": f"Fixation maps were smoothed with a Gaussian of SD {grid.smoothing:g} px "
        "and compared cell by cell, with correction by the largest F in the map. "
        + permuting(design, permutations, seed),
    }
    return table


def _test(way: Reduction, gaze: TrialGaze, permutations: int, seed: int) -> pd.DataFrame:
    (maps, inflation), hypothesis = gaze.scores(way), way.hypothesis.among(way.present)
    draws, searched = way.relabellings(permutations, seed).among(way.present), gaze.looked_at
    [difference] = way.differences(maps).values()
    ratios = hypothesis.f_ratios(maps[..., searched].astype(float), draws.flips)
    observed, null = ratios(draws.unchanged)[0] / inflation, draws.each(ratios, searched.sum())
    table = pd.DataFrame(
        {"difference": difference.ravel(), "p": 1.0, "p_adjusted": 1.0}, gaze.grid.index
    )
    table.loc[searched.ravel(), "p"] = p_values(observed, null)
    table.loc[searched.ravel(), "p_adjusted"] = p_values(observed, null.max(axis=1, keepdims=True))
    return table
