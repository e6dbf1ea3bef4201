"""The ways to place items without labels: by how they look, by where, or by any table."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from ...errors import GazeError
from ...recipes import Recipe
from ...results import View
from ...screening import apply_exclusions
from ...study import ITEM, OTHER, Axis, Study
from ..effects import codes_of, confounding, joint_effects
from ..matrix import feature_tensor
from ..measures import scanpath_measures
from ..reliability import reliable_directions, repeat_p, score_names, standardised
from ..where import GazeMaps
from .bends import without_bends
from .patterns import LEAST_ITEMS, Patterns

MOST_COMPONENTS = 7  # of a user's table: as many as the test for gaps searches
MAIN = 0.1  # of the first component's variance. With no replicates, smaller ones are taken as noise
FARTHEST = 4  # SDs: one wild cell must not make a pattern


def how_view(study: Study, axis: Axis, recipe: Recipe) -> View:
    """By the recipe's measures of each scanpath."""
    return measures_view("how", feature_tensor(study, recipe, axis), axis)


def measures_view(name: str, measures: pd.DataFrame, axis: Axis) -> View:
    """By any table of scanpaths × measures, indexed like ``study.scanpaths()``."""
    effects = joint_effects(measures, axis)
    directions = reliable_directions(effects).above_chance()
    scores, bends = without_bends(directions.scores, directions.signal_to_noise.to_numpy())
    return View(
        name,
        effects.items,
        scores,
        directions.weighted,
        bends,
        measures.index,
        partial(_scores_of_measures, measures, axis),
        partial(repeat_p, measures, axis),
    )


def where_view(study: Study, axis: Axis, recipe: Recipe) -> View:
    """By the maps of where each viewer looks."""
    if axis != "viewers":
        raise GazeError("Only viewers can be placed by where they look: stimuli share no places.")
    kept, excluded = apply_exclusions(study, recipe, axis)
    maps = GazeMaps.of(kept)
    if confounding(maps.scanpaths, axis) or not len(maps.patterns().item):
        raise GazeError(
            f"Where viewers look can be compared only if stimuli that at least {LEAST_ITEMS} of "
            "them saw link them all."
        )
    places = pd.concat(
        [scanpath_measures(kept, ["dispersion", "centre_distance"]), maps.means], axis=1
    )
    view = _patterns_view("where", joint_effects(places, axis).items, maps.scanpaths, maps.patterns)
    view.weighted.attrs = {"recipe": recipe.record(), "excluded": excluded}
    return view


def cells_view(name: str, measures: pd.DataFrame, axis: Axis, weights: pd.Series) -> View:
    """By how each item departs on each item of the other axis, which a mean would average out."""
    (item, ids), (other, _) = (codes_of(measures.index, ITEM[a]) for a in (axis, OTHER[axis]))
    departures = standardised((measures - measures.groupby(other).transform("mean")).fillna(0))
    values = (departures.clip(-FARTHEST, FARTHEST) * weights[measures.columns]).to_numpy()
    patterns = partial(_patterns_of, ids, item, other, values)
    return _patterns_view(name, joint_effects(measures, axis).items, measures.index, patterns)


def table_view(name: str, features: Callable[[Study], pd.DataFrame], study: Study) -> View:
    """By a function's table of items × features, which has no replicates of its own."""
    table, paths = features(study), study.scanpaths()
    components = _main_components(table)
    scores, bends = without_bends(components, np.full(components.shape[1], 1 / MAIN - 1))

    def scores_from(keep: np.ndarray) -> pd.DataFrame:
        return _main_components(features(study.select(paths.by_row(keep))))

    return View(name, table, scores, table, bends, paths.index, scores_from)


def _scores_of_measures(measures: pd.DataFrame, axis: Axis, keep: np.ndarray) -> pd.DataFrame:
    return reliable_directions(joint_effects(measures[keep], axis)).above_chance().scores


def _patterns_of(
    ids: pd.Index, item: np.ndarray, layout: np.ndarray, values: np.ndarray, keep: np.ndarray
) -> Patterns:
    return Patterns.of(ids, item[keep], layout[keep], values[keep])


def _patterns_view(
    name: str,
    features: pd.DataFrame,
    scanpaths: pd.MultiIndex,
    patterns: Callable[[np.ndarray], Patterns],
) -> View:
    directions, p = patterns(np.ones(len(scanpaths), bool)).directions()
    scores, bends = without_bends(directions.scores, directions.signal_to_noise.to_numpy())
    return View(
        name,
        features.loc[scores.index],
        scores,
        directions.weighted,
        bends,
        scanpaths,
        lambda keep: patterns(keep).scores(directions.scores.shape[1]),
        lambda: p,
    )


def _main_components(table: pd.DataFrame) -> pd.DataFrame:
    from sklearn.utils.extmath import randomized_svd

    values = standardised(table).to_numpy()
    vectors, sizes, _ = randomized_svd(values, min(MOST_COMPONENTS, *values.shape), random_state=0)
    main = sizes**2 > MAIN * sizes[0] ** 2
    scores = vectors[:, main] * np.sqrt(len(values))
    return pd.DataFrame(scores, table.index, score_names(main.sum()))
