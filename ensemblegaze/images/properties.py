"""The hue, intensity and dominant type of object of each image (EnsembleGaze, section 3.2)."""

import pandas as pd

from ..errors import GazeError
from ..io.storage.cache import cached_table
from ..parallel import spread
from ..recipes import Recipe, get_recipe
from ..study import Study, check_study
from .boxes import boxes_of
from .colour import CHANNELS, channel_means, colour_classes
from .pixels import image_paths, read_bgr


def image_properties(study: Study, recipe: str | Recipe = "robust") -> pd.DataFrame:
    """By stimulus: ``hue``, ``intensity``, and the means behind them, from 0 to 255.

    The hue is ``red``, ``green`` or ``blue``, whichever channel has the largest mean. A grey image
    is ``grey`` under ``robust``, and ``red`` under ``paper``. The intensity is ``low`` or ``high``
    in the outer quarters of the range of the images' mean grey levels, and otherwise ``medium``.
    A stimulus without an image has missing values.

    If the study has boxes, ``objects`` counts them and ``object_type`` is the most frequent type:
    ``People + Vehicles`` in a tie, ``none`` without objects.

    Parameters
    ----------
    study
        With images.
    recipe
        ``"robust"``, ``"paper"`` or a `Recipe`.

    References
    ----------
    Gnanaraj, Sreevalsan-Nair, Ansari and Rajaraman (2026), arXiv:2606.30035, section 3.2.

    Examples
    --------
    >>> import ensemblegaze as eg
    >>> eg.image_properties(eg.load("demo")).columns[:2].tolist()
    ['hue', 'intensity']
    """
    check_study(study)
    recipe = get_recipe(recipe)
    paths = image_paths(study, "Measuring hue and intensity")

    def measure() -> pd.DataFrame:
        rows = spread(lambda path: channel_means(read_bgr(path)), list(paths), "Reading images")
        return pd.DataFrame(rows, columns=CHANNELS)

    means = cached_table("channel means", paths, measure).set_axis(paths.index)
    table = colour_classes(means.reindex(study.stimuli.index), recipe.grey_tolerance)
    if study.boxes is not None:
        counts = object_types(study)
        leading = counts.eq(counts.max(axis=1).clip(lower=1), axis=0).to_numpy(bool)
        types = counts.columns.to_numpy()
        table["objects"] = counts.sum(axis=1).astype(int)
        table["object_type"] = [" + ".join(types[row]) or "none" for row in leading]
        table.attrs["detector"] = ", ".join(study.boxes["detector"].unique())
    table.attrs["recipe"] = recipe.record()
    return table


def object_types(study: Study) -> pd.DataFrame:
    """The number of objects of each type, by stimulus."""
    counts = boxes_of(study).groupby(["stimulus", "type"]).size().unstack(fill_value=0)
    return counts.reindex(study.stimuli.index, fill_value=0)


def histograms(study: Study, stimulus: str) -> pd.DataFrame:
    """Count the pixels of one stimulus's image at each level of brightness.

    Returns
    -------
    DataFrame
        By level from 0 to 255: the pixels in the red, green and blue channels, and in grey.
    """
    import cv2

    paths = image_paths(study, "A histogram")
    study.check_id("stimulus", stimulus)
    if stimulus not in paths.index:
        raise GazeError(f"{study.name} has no image of {stimulus!r}.")
    pixels = read_bgr(paths[stimulus])
    planes = [*cv2.split(pixels)[::-1], cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)]
    counts = [cv2.calcHist([plane], [0], None, [256], [0, 256]).ravel() for plane in planes]
    return pd.DataFrame(counts, [*CHANNELS, "grey"]).T.astype(int).rename_axis("level")
