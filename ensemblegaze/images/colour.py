"""Hue and intensity classes (EnsembleGaze, section 3.2), for whole images and for boxes alike."""

import numpy as np
import pandas as pd

CHANNELS = ["red", "green", "blue"]
LUMA = [0.299, 0.587, 0.114]  # OpenCV's weights for grey (ITU-R BT.601)


def channel_means(pixels: np.ndarray) -> tuple[float, ...]:
    """Mean red, green and blue of BGR pixels. NaN if there are none."""
    import cv2

    return tuple(cv2.mean(pixels)[2::-1]) if pixels.size else (np.nan,) * 3


def colour_classes(means: pd.DataFrame, grey_tolerance: float | None) -> pd.DataFrame:
    """Class images or objects by their hue and intensity.

    Parameters
    ----------
    means
        A table with the channel means ``red``, ``green`` and ``blue``, from 0 to 255.
    grey_tolerance
        Channels this close to each other are grey. Otherwise, or with None, the hue is the largest
        channel, and the first of them in a tie.

    Returns
    -------
    DataFrame
        ``hue``, ``intensity``, the three means and ``grey_level``. ``attrs["intensity_bounds"]``
        are where low ends and high begins.
    """
    values = means[CHANNELS].to_numpy()
    hue = np.array([*CHANNELS, "grey"])[values.argmax(axis=1)]
    if grey_tolerance is not None:
        hue[np.ptp(values, axis=1).round(9) <= grey_tolerance] = "grey"
    level = (means[CHANNELS] @ LUMA).round(9)
    bounds = [float(level.min() + part * (level.max() - level.min())) for part in (0.25, 0.75)]
    table = pd.DataFrame(
        {
            "hue": pd.Series(hue, means.index, "str").where(level.notna()),
            "intensity": three_classes(level, bounds, ["low", "medium", "high"]),
        }
    ).join(means[CHANNELS].assign(grey_level=level))
    table.attrs["intensity_bounds"] = bounds
    return table


def three_classes(values: pd.Series, bounds: list[float], names: list[str]) -> pd.Series:
    """Below, between and above two bounds. The bounds themselves belong to the middle."""
    place = 1 - (values < bounds[0]).to_numpy(int) + (values > bounds[1]).to_numpy(int)
    return pd.Series(np.take(names, place), values.index, "str").where(values.notna())
