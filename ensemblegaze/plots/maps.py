"""Signed maps of gaze, drawn over their stimulus."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..study import Study
from .gaze import backdrop
from .style import shorten


def difference_map(
    values: pd.DataFrame,
    study: Study,
    stimulus: str,
    label: str | None = None,
    ax: Axes | None = None,
    limit: float | None = None,
) -> Axes:
    """Orange above 0 and purple below. The index of `values` is y and its columns x, in pixels.

    A `label` adds a colour bar. Give several maps one `limit`, so that their colours compare.
    """
    ax = backdrop(study, stimulus, ax)
    view = {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}
    limit = limit or float(values.abs().max(axis=None)) or 1
    x, y = values.columns.to_numpy(float), values.index.to_numpy(float)
    across, down = (x[1] - x[0]) / 2, (y[1] - y[0]) / 2
    image = ax.imshow(
        values,
        "PuOr_r",
        vmin=-limit,
        vmax=limit,
        alpha=0.9 * np.sqrt(values.abs().to_numpy() / limit).clip(0, 1),
        extent=(x[0] - across, x[-1] + across, y[-1] + down, y[0] - down),
        interpolation="bilinear",
    )
    if label:
        ax.figure.colorbar(image, ax=ax, label=label, shrink=0.8)
    ax.set(**view)
    ax.set_title(shorten(stimulus), size=9)
    return ax


def enclose(inside: pd.DataFrame, ax: Axes, style: str = "solid") -> None:
    """Draw a line around the true cells of a table that is laid out as a map's values are."""
    if inside.any(axis=None):
        view = {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}
        x, y = inside.columns, inside.index
        ax.contour(x, y, inside, [0.5], colors="black", linestyles=style, linewidths=1.2)
        ax.set(**view)
