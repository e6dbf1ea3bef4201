"""Each box's type, hue, intensity and scale, and the gaze that it drew (EnsembleGaze, 3.2)."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd

from ..features.objects import GAZE_METRICS, PROPERTIES, gaze_metrics
from ..features.shapes import CORNERS
from ..io.storage.cache import cached_table
from ..parallel import spread
from ..recipes import Recipe, get_recipe
from ..screening import apply_exclusions
from ..study import Study
from .boxes import boxes_of
from .colour import CHANNELS, channel_means, colour_classes, three_classes
from .pixels import image_paths, read_bgr, zoom

SCALE_QUANTILES = [0.33, 0.66]  # of the boxes' diagonals: three classes of equal size


def object_properties(study: Study, recipe: str | Recipe = "robust") -> pd.DataFrame:
    """Describe each of the study's boxes, and the gaze on it.

    Parameters
    ----------
    study
        With boxes: see `with_boxes`.
    recipe
        ``"robust"``, ``"paper"`` or a `Recipe`.

    Returns
    -------
    DataFrame
        A row for each box. To its own columns this adds ``type``, ``hue`` and ``intensity``
        (missing without an image), ``scale``, ``viable`` (whether anybody fixated it), and the
        measures of gaze that ``docs/images.md`` lists. ``attrs`` has the detector, the classes'
        bounds and what was left out.

    Examples
    --------
    >>> import ensemblegaze as eg
    >>> sorted(object_properties(eg.simulate(4, 9))["scale"].unique())
    ['large', 'medium', 'small']
    """
    recipe = get_recipe(recipe)
    boxes = boxes_of(study)
    # Unlike its Table 2, the paper's Table 4 has a grey class.
    colours = colour_classes(_box_means(study, boxes), recipe.grey_tolerance or 0)
    diagonal = np.hypot(boxes["x2"] - boxes["x1"], boxes["y2"] - boxes["y1"])
    bounds = diagonal.quantile(SCALE_QUANTILES).tolist()
    scale = three_classes(diagonal, bounds, PROPERTIES["scale"])
    kept, excluded = apply_exclusions(study, recipe, "stimuli")
    gaze = gaze_metrics(kept, boxes)
    table = boxes.join(colours).assign(diagonal=diagonal, scale=scale).join(gaze)
    assert study.boxes is not None
    table.attrs = colours.attrs | {
        "recipe": recipe.record(),
        "detector": ", ".join(study.boxes["detector"].unique()),
        "scale_bounds": bounds,
        "boxes_on_other_stimuli": len(study.boxes) - len(boxes),
        "excluded": excluded,
    }
    return table.rename_axis("object")


def type_counts(objects: pd.DataFrame) -> pd.DataFrame:
    """Count the objects of each type, such as people or vehicles.

    Parameters
    ----------
    objects
        The result of `object_properties`.

    Returns
    -------
    DataFrame
        By type: the number of ``objects``, of ``images`` that hold any, and of ``labels``.

    References
    ----------
    Gnanaraj, Sreevalsan-Nair, Ansari and Rajaraman (2026), arXiv:2606.30035, Table 3.
    """
    return objects.groupby("type").agg(
        objects=("label", "size"), images=("stimulus", "nunique"), labels=("label", "nunique")
    )


def class_counts(table: pd.DataFrame) -> pd.Series:
    """Count the images, or objects, of each hue, intensity and scale.

    Parameters
    ----------
    table
        From `image_properties` or `object_properties`.

    Returns
    -------
    Series
        By property and class.

    References
    ----------
    Gnanaraj, Sreevalsan-Nair, Ansari and Rajaraman (2026), arXiv:2606.30035, Tables 2 and 4.
    """
    counts = {
        name: table[name].value_counts().reindex(classes, fill_value=0)
        for name, classes in PROPERTIES.items()
        if name in table
    }
    return pd.concat(counts, names=["property", "class"]).rename("count")


def objects_json(objects: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """List each stimulus's objects, ready for ``json.dump``.

    Parameters
    ----------
    objects
        The result of `object_properties`.

    Returns
    -------
    dict
        By stimulus, a list with a dict for each object.

    References
    ----------
    Gnanaraj, Sreevalsan-Nair, Ansari and Rajaraman (2026), arXiv:2606.30035, Figure 3.
    """
    names = ["label", "type", "confidence", "detector", *PROPERTIES, "viable", *GAZE_METRICS]
    table = objects[names].round(4).astype(object).where(objects[names].notna(), None)
    table.insert(1, "box", objects[CORNERS].to_dict("records"))
    nested: dict[str, list[dict[str, Any]]] = {}
    for stimulus, record in zip(objects["stimulus"], table.to_dict("records"), strict=True):
        nested.setdefault(stimulus, []).append(record)
    return nested


def _box_means(study: Study, boxes: pd.DataFrame) -> pd.DataFrame:
    """The channel means of the pixels that each box touches."""
    if not study.has("image"):
        return pd.DataFrame(np.nan, boxes.index, CHANNELS)
    placed = boxes[["stimulus", *CORNERS]].join(study.stimuli, on="stimulus")
    rows = placed.dropna(subset="image").groupby("stimulus").groups
    paths, corners = image_paths(study, "Measuring boxes"), boxes[CORNERS].to_numpy(float)

    def crop_means(stimulus: str) -> list[tuple[float, ...]]:
        pixels = read_bgr(paths[stimulus])
        edges = (corners[rows[stimulus]] / zoom(study, stimulus, pixels)).clip(0, max(pixels.shape))
        edges = np.c_[np.floor(edges[:, :2]), np.ceil(edges[:, 2:])].astype(int)
        return [channel_means(pixels[y1:y2, x1:x2]) for x1, y1, x2, y2 in edges]

    def measure() -> pd.DataFrame:
        means = np.full((len(boxes), 3), np.nan)
        for stimulus, found in zip(rows, spread(crop_means, list(rows), "Boxes"), strict=True):
            means[rows[stimulus]] = found
        return pd.DataFrame(means, columns=CHANNELS)

    content = pd.util.hash_pandas_object(placed[["image", "width", "height", *CORNERS]])
    label = f"box means {hashlib.sha256(content.to_numpy().tobytes()).hexdigest()}"
    return cached_table(label, paths[list(rows)], measure)
