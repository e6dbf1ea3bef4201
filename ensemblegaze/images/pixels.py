"""The pixels of a study's images."""

import os
from itertools import filterfalse

import numpy as np
import pandas as pd

from ..errors import GazeError
from ..study import Study


def image_paths(study: Study, purpose: str) -> pd.Series:
    """The file of each stimulus that has one."""
    study.require("image", purpose)
    paths = study.stimuli["image"].dropna()
    if gone := next(filterfalse(os.path.isfile, paths), None):
        raise GazeError(f"The image {gone} cannot be read: there is no such file.")
    return paths


def read_bgr(path: str) -> np.ndarray:
    """An image as stored, in OpenCV's channel order: blue, green, red."""
    import cv2

    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    try:  # imread cannot open every path on Windows
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), flags)
    except (OSError, cv2.error):
        pixels = None
    if pixels is None:
        raise GazeError(f"The image {path} cannot be read.")
    return pixels


def zoom(study: Study, stimulus: str, pixels: np.ndarray) -> np.ndarray:
    """Stimulus pixels for each file pixel, as ``x, y, x, y``: 1 unless it was shown resized."""
    shown = [study.stimuli.at[stimulus, side] for side in ("width", "height")]
    return np.tile(np.nan_to_num(np.divide(shown, pixels.shape[1::-1]), nan=1), 2)
