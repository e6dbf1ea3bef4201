"""Gaze on objects: each box's metrics, and viewers' features by class of object (E3)."""

import numpy as np
import pandas as pd

from ..errors import GazeError, check_choice
from ..recipes import Recipe, get_recipe
from ..screening import apply_exclusions
from ..study import NUMBERS, Scanpaths, Study
from . import shapes
from .effects import joint_effects
from .matrix import summarise, time_unit_ms
from .reliability import reliable_directions

PROPERTIES = {
    "hue": ["red", "green", "blue", "grey"],
    "intensity": ["low", "medium", "high"],
    "scale": ["small", "medium", "large"],
}
GAZE_METRICS = ["fixations", "viewers", "total_duration_ms", "mean_duration_ms", "first_onset_ms"]


def fixations_in(study: Study, paths: Scanpaths, boxes: pd.DataFrame) -> pd.DataFrame:
    """A row for each fixation in each box that holds it, edges included, in time order.

    ``box`` is a position in `boxes`, ``path`` one in `paths`, and ``fixation`` one in its rows.
    """
    (fixation, box), owner = shapes.hits(study, paths, boxes), paths.owner
    columns = {name: study.fixations[name].to_numpy()[paths.rows] for name in NUMBERS}
    return pd.DataFrame(
        {
            "fixation": fixation,
            "box": box,
            "path": owner[fixation],
            "viewer": paths.index.codes[0][owner[fixation]],
            "onset_ms": columns["onset_ms"][fixation] if study.trial_start_known else np.nan,
            "duration_ms": columns["duration_ms"][fixation],
        }
    )


def gaze_metrics(study: Study, boxes: pd.DataFrame) -> pd.DataFrame:
    """For each box, over all viewers: whether it is ``viable`` (fixated at all), and if so its
    ``fixations``, ``viewers``, total and mean duration, and the mean time to its first fixation.
    """
    hits = fixations_in(study, study.scanpaths(), boxes)
    by_box, firsts = hits.groupby("box"), hits.drop_duplicates(["box", "path"]).groupby("box")
    metrics = [
        by_box.size(),
        firsts["viewer"].nunique(),
        by_box["duration_ms"].sum(min_count=1),
        by_box["duration_ms"].mean(),
        firsts["onset_ms"].mean(),
    ]
    table = pd.concat(metrics, axis=1, keys=GAZE_METRICS).reindex(range(len(boxes)))
    table = table.astype({"fixations": "Int64", "viewers": "Int64"})
    table.insert(0, "viable", table["fixations"].notna())
    return table.set_axis(boxes.index)


def object_measures(
    study: Study, objects: pd.DataFrame, by: str = "all", recipe: str | Recipe = "robust"
) -> pd.DataFrame:
    """Measure each scanpath's gaze on each class of object.

    Parameters
    ----------
    objects, by
        As in `object_features`.

    Returns
    -------
    DataFrame
        By scanpath: the ``share`` of its fixations on each class, and their mean ``log_duration``.
        NaN where the stimulus has no such object.
    """
    kept, paths, looks, excluded = _looks(study, objects, by, get_recipe(recipe))
    columns = {}
    for name, (hits, stimuli) in looks.items():
        offered = paths.index.levels[1].isin(stimuli)[paths.index.codes[1]]
        share = np.bincount(hits["path"], minlength=len(offered)) / paths.lengths
        columns[f"{name}_share"] = np.where(offered, share, np.nan)
        if kept.has("duration_ms"):
            logs = np.log(hits["duration_ms"].where(hits["duration_ms"] > 0))
            typical = logs.groupby(hits["path"]).mean().reindex(range(len(offered)))
            columns[f"{name}_log_duration"] = typical.to_numpy()
    measures = pd.DataFrame(columns, paths.index).dropna(how="all")
    measures.attrs = {"recipe": get_recipe(recipe).record(), "excluded": excluded}
    return measures


def object_features(
    study: Study, objects: pd.DataFrame, by: str = "all", recipe: str | Recipe = "robust"
) -> pd.DataFrame:
    """One row for each viewer, from their fixations on each class of object.

    Under ``paper``: five statistics each of fixation count, time to first fixation and duration,
    over the scanpaths that reach the class. Under ``robust``: the reliable directions of
    `object_measures`, freed of stimulus effects. A fixation in two boxes of a class counts once.

    Parameters
    ----------
    objects
        The table of ``ensemblegaze.images.object_properties``.
    by
        ``"hue"``, ``"intensity"``, ``"scale"``, ``"all"`` (these three),
        ``"type"`` or ``"label"``.

    Returns
    -------
    DataFrame
        Viewers × features.

    References
    ----------
    Gnanaraj, Sreevalsan-Nair, Ansari and Rajaraman (2026), arXiv:2606.30035, experiment E3.

    Examples
    --------
    >>> import ensemblegaze as eg
    >>> study = eg.simulate(6, 9)
    >>> object_features(study, eg.images.object_properties(study), "scale", "paper").shape
    (6, 45)
    """
    recipe = get_recipe(recipe)
    if recipe.object_features == "shares":
        measures = object_measures(study, objects, by, recipe)
        features = reliable_directions(joint_effects(measures, "viewers")).weighted
        excluded = measures.attrs["excluded"]
    else:
        kept, paths, looks, excluded = _looks(study, objects, by, recipe)
        unit, variables = time_unit_ms(study, recipe), {}
        for name, (hits, _) in looks.items():
            by_path = hits.groupby(["viewer", "path"])
            variables[f"{name}_count"] = by_path.size()
            if kept.trial_start_known and kept.has("onset_ms"):
                variables[f"{name}_first_onset"] = by_path["onset_ms"].min() / unit
            if kept.has("duration_ms"):
                variables[f"{name}_duration"] = hits.set_index("viewer")["duration_ms"] / unit
        features = summarise(variables).sort_index()
        features.index = paths.index.levels[0][features.index]
    detector = objects.attrs.get("detector")
    features.attrs = {
        "recipe": recipe.record(),
        "by": by,
        "detector": detector,
        "excluded": excluded,
    }
    return features


def _looks(
    study: Study, objects: pd.DataFrame, by: str, recipe: Recipe
) -> tuple[Study, Scanpaths, dict[str, tuple[pd.DataFrame, pd.Series]], dict[str, int]]:
    """The analysed study, its scanpaths, each fixated class's hits and stimuli, and exclusions."""
    check_choice("by", by, [*PROPERTIES, "all", "type", "label"])
    kept, excluded = apply_exclusions(study, recipe, "viewers")
    paths = kept.scanpaths()
    hits = fixations_in(kept, paths, objects)
    if hits.empty:
        raise GazeError(f"No fixation of {study.name} lies in any of the {len(objects):,} boxes.")
    looks = {}
    for column in PROPERTIES if by == "all" else [by]:
        codes, classes = pd.factorize(objects[column], sort=True)
        for code, rows in hits.groupby(codes[hits["box"]]):
            if code >= 0:
                stimuli = objects["stimulus"][codes == code]
                looks[f"{column}_{classes[code]}"] = rows.drop_duplicates("fixation"), stimuli
    if not looks:
        raise GazeError(f"No fixated box has a known {by}. It needs the images.")
    return kept, paths, looks, excluded
