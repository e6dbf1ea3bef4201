"""The feature matrix and the feature tensor (EnsembleGaze, section 3.3)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..recipes import Recipe, get_recipe
from ..screening import apply_exclusions
from ..study import ITEM, OTHER, Axis, Study, item_of
from .effects import codes_of, joint_effects
from .measures import scanpath_measures
from .reliability import pattern_strength, reliable_directions, standardised

STATISTICS = ["sum", "mean", "median", "std", "var"]
OF_WHOLE_TRIALS = ("count", "total_duration", "first_onset")  # in parts, they only show the cuts


def time_unit_ms(study: Study, recipe: Recipe) -> float:
    """The unit of time features. The paper keeps that of each data set's release."""
    return study.paper.get("time_unit_ms", 1) if recipe.published_settings else 1


def feature_tensor(
    study: Study, recipe: str | Recipe = "robust", axis: Axis = "viewers"
) -> pd.DataFrame:
    """The recipe's measures of each scanpath, indexed by viewer, stimulus and trial.

    This is the viewers × stimuli × measures tensor in long form, so a missing cell is a missing
    row. The exclusions for analyses of `axis` are counted in ``attrs["excluded"]``.

    Parameters
    ----------
    study
        From `load`.
    recipe
        ``"robust"``, ``"paper"`` or a `Recipe`.
    axis
        The analyses that the table is for: those of viewers leave out unknown viewers.

    Returns
    -------
    DataFrame
        Scanpaths × measures, NaN where a measure is undefined.
    """
    recipe = get_recipe(recipe)
    item_of(axis)
    kept, excluded = apply_exclusions(study, recipe, axis, blank_lost=True)
    names = [name for name in recipe.measures if not (study.in_parts and name in OF_WHOLE_TRIALS)]
    tensor = scanpath_measures(kept, names, time_unit_ms(study, recipe))
    tensor.attrs = {"recipe": recipe.record(), "excluded": excluded}
    return tensor


def feature_matrix(study: Study, axis: Axis, recipe: str | Recipe = "robust") -> pd.DataFrame:
    """One row of features for each viewer or stimulus.

    Under ``paper``: five statistics each of fixation count, time to first fixation and fixation
    duration. Under ``robust``: each measure's mean, freed of the other axis's effects.

    Parameters
    ----------
    study
        From `load`.
    axis
        ``"viewers"`` or ``"stimuli"``.
    recipe
        ``"robust"``, ``"paper"`` or a `Recipe`.

    Returns
    -------
    DataFrame
        Items × features. ``attrs`` has the recipe, and the fixations that it left out.

    Examples
    --------
    >>> import ensemblegaze as eg
    >>> eg.feature_matrix(eg.simulate(6, 9), "viewers", "paper").shape
    (6, 15)
    """
    recipe = get_recipe(recipe)
    if recipe.features == "effects":
        tensor = feature_tensor(study, recipe, axis)
        matrix, excluded = joint_effects(tensor, axis).items, tensor.attrs["excluded"]
    else:
        kept, excluded = apply_exclusions(study, recipe, axis)
        unit = time_unit_ms(study, recipe)
        paths = scanpath_measures(kept, ["count", "first_onset"], unit)
        item, ids = codes_of(paths.index, item_of(axis))
        variables = {name: pd.Series(paths[name].to_numpy(), item) for name in paths}
        if kept.has("duration_ms"):
            durations = kept.fixations["duration_ms"].to_numpy()[kept.scanpaths().rows] / unit
            variables["duration"] = pd.Series(durations, item.repeat(paths["count"].astype(int)))
        matrix = summarise(variables).set_axis(ids)
    matrix.attrs = {"recipe": recipe.record(), "excluded": excluded}
    return matrix


def summarise(variables: Mapping[str, pd.Series]) -> pd.DataFrame:
    """The paper's five statistics of each variable, over the values that share an index label.

    One value has no spread, so its SD and variance (ddof 1) are given as 0.
    """
    tables = [
        values.groupby(level=0).agg(STATISTICS).add_prefix(f"{name}_")
        for name, values in variables.items()
    ]
    return pd.concat(tables, axis=1).fillna(0).astype(float)


def clustering_features(study: Study, axis: Axis, recipe: str | Recipe = "robust") -> pd.DataFrame:
    """The table that `consensus` clusters.

    Returns
    -------
    DataFrame
        Items × features. Under ``paper`` it is the `feature_matrix`. Under ``robust`` it has the
        `reliable_directions`, each weighted by its reliability.
    """
    recipe = get_recipe(recipe)
    if recipe.weighting == "reliability":
        matrix = feature_tensor(study, recipe, axis)
        features = reliable_directions(joint_effects(matrix, axis)).weighted
    else:
        matrix = feature_matrix(study, axis, recipe)
        features = standardised(matrix) if recipe.weighting == "equal" else matrix
    features.attrs = matrix.attrs
    return features


def tensor_means(study: Study, axis: Axis, recipe: Recipe) -> pd.DataFrame:
    """What the two-way methods cluster. The paper z-scores the tensor's means (section 3.5)."""
    if recipe.two_way_features == "as_consensus":
        return clustering_features(study, axis, recipe)
    tensor = feature_tensor(study, recipe, axis)
    means = tensor.groupby(level=item_of(axis)).mean()
    features = standardised(means.fillna(means.mean()))
    features.attrs = tensor.attrs
    return features


def unfolded_tensor(study: Study, axis: Axis, recipe: Recipe) -> tuple[pd.DataFrame, np.ndarray]:
    """Items × (measure, item of the other axis), z-scored, and a weight for each column.

    A missing cell takes its fitted joint effects or, in the paper, its column's mean. The paper
    keeps a measure that was not recorded, as zeros.
    """
    tensor = feature_tensor(study, recipe, axis)
    if recipe.unrecorded_measures == "zeros":
        tensor = tensor.reindex(columns=recipe.measures, fill_value=0.0)
    item, other = item_of(axis), ITEM[OTHER[axis]]
    cells = tensor.rename_axis(columns="measure").groupby(level=[item, other]).mean().unstack(other)
    effects = joint_effects(tensor, axis)
    fit = effects.items.to_numpy()[:, :, None] + effects.others.to_numpy().T
    by_effects = recipe.missing_cells == "effects"
    fill = fit.reshape(cells.shape) if by_effects else cells.mean().fillna(0)
    filled = pd.DataFrame(np.where(cells.isna(), fill, cells), cells.index, cells.columns)
    matrix = standardised(filled)
    by_measure = np.hsplit(matrix.to_numpy(), tensor.shape[1])
    weights = np.array([pattern_strength(block) for block in by_measure])
    if recipe.weighting != "reliability" or not weights.any():
        weights = np.ones_like(weights)
    return matrix, (weights / weights.max()).repeat(len(effects.others))
