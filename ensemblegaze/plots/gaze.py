"""Gaze on its stimulus: scanpaths and heat maps."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import GazeError
from ..features.maps import smoothed_maps
from ..io.pictures import read_picture
from ..results import Grouping
from ..study import Study
from .style import NEUTRAL, axes_or_new, colour, panels, shorten

HEAT_SIGMA = 1.2  # cells: 3% of the width, about a degree on a usual screen


def frame(study: Study, stimulus: str) -> tuple[float, float, float, float]:
    """Left, right, bottom and top of a stimulus, or of the gaze if its size is unknown."""
    study.check_id("stimulus", stimulus)
    width, height = study.stimuli.loc[stimulus, ["width", "height"]]
    if np.isfinite(width + height):
        return 0, width, height, 0
    low, high = np.quantile(study.fixations[["x", "y"]], [0.005, 0.995], axis=0)
    margin = 0.05 * (high - low).max() or 1
    return low[0] - margin, high[0] + margin, high[1] + margin, low[1] - margin


def backdrop(study: Study, stimulus: str, ax: Axes | None = None) -> Axes:
    """Draw the stimulus's image, or a blank frame, on pixel axes.

    ``ENSEMBLEGAZE_PHOTOS=0`` keeps photographs out, for figures that will be shared.
    """
    ax = axes_or_new(ax)
    left, right, bottom, top = frame(study, stimulus)
    image = study.stimuli.loc[stimulus, "image"]
    if pd.notna(image) and (study.simulated or os.environ.get("ENSEMBLEGAZE_PHOTOS") != "0"):
        ax.imshow(_faded(read_picture(image)), extent=(left, right, bottom, top))
    else:
        ax.set_facecolor("0.95")
    ax.set(xlim=(left, right), ylim=(bottom, top), xlabel="x (px)", ylabel="y (px)", aspect="equal")
    return ax


def scanpath(
    study: Study, stimulus: str, viewer: str, ax: Axes | None = None, group: int = 0
) -> Axes:
    """A viewer's first trial on a stimulus: numbered fixations, with area as duration.

    Parameters
    ----------
    group
        The number of the group whose colour to draw it in.
    """
    table = study.fixations
    path = table[(table["stimulus"] == stimulus) & (table["viewer"] == viewer)]
    if path.empty:
        study.check_id("stimulus", stimulus)
        study.check_id("viewer", viewer)
        raise GazeError(f"Viewer {viewer!r} has no fixation on {stimulus!r}.")
    path = path[path["trial"] == path["trial"].iloc[0]].sort_values("onset_ms", kind="stable")
    ax = backdrop(study, stimulus, ax)
    areas = path["duration_ms"].fillna(250).clip(0, 2000) * min(0.7, 14 / len(path))
    ax.plot(path["x"], path["y"], color=colour(group), linewidth=1 if len(path) < 50 else 0.3)
    ax.scatter(path["x"], path["y"], areas, colour(group), alpha=0.85, edgecolor="white", zorder=3)
    for number, point in enumerate(path[["x", "y"]].to_numpy() if len(path) <= 30 else [], 1):
        ax.annotate(str(number), point, ha="center", va="center", color="white", size=7)
    ax.set_title(f"{shorten(viewer)} on {shorten(stimulus)}", size=9)
    return ax


def fixations(study: Study, stimulus: str, ax: Axes | None = None) -> Axes:
    """Every fixation on a stimulus. The axes reach past its outline, to show gaze beside it."""
    ax = backdrop(study, stimulus, ax)
    left, right, bottom, top = frame(study, stimulus)
    points = study.fixations.loc[study.fixations["stimulus"] == stimulus, ["x", "y"]].to_numpy()
    opacity = float(np.clip(1000 / len(points), 0.1, 0.7))
    ax.scatter(
        points[:, 0], points[:, 1], 7, colour(5), alpha=opacity, linewidths=0, rasterized=True
    )
    if study.stimuli.loc[stimulus, ["width", "height"]].notna().all():
        ax.plot([left, right, right, left, left], [top, top, bottom, bottom, top], color="black")
    low, high = np.quantile(points, [0.005, 0.995], axis=0)  # a wild one would shrink the picture
    low, high = np.minimum(low, [left, top]), np.maximum(high, [right, bottom])
    margin = 0.04 * (high - low).max()
    low, high = low - margin, high + margin
    ax.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]))
    beyond = int(((points < low) | (points > high)).any(axis=1).sum())
    counts = f"{len(points):,} fixations" + f", {beyond:,} beyond the axes" * bool(beyond)
    ax.set_title(f"{shorten(stimulus)}: {counts}", size=9)
    return ax


def density(study: Study, stimulus: str, cells: int = 40) -> pd.DataFrame:
    """The numbers of a `heat_map`: the smoothed percentage of fixations in each cell of a grid.

    Parameters
    ----------
    cells
        The number of cells from left to right.

    Returns
    -------
    DataFrame
        Rows are y and columns x, in pixels.
    """
    left, right, bottom, top = frame(study, stimulus)
    table = study.fixations[study.fixations["stimulus"] == stimulus]
    rows = int(np.clip(cells * (bottom - top) / (right - left), 4, 2 * cells))
    places = (table[["x", "y"]].to_numpy() - [left, top]) / [right - left, bottom - top]
    [counts] = smoothed_maps(places, np.zeros(len(table), int), (rows, cells), HEAT_SIGMA)
    y = (top + (bottom - top) * (np.arange(rows) + 0.5) / rows).round(3)
    x = (left + (right - left) * (np.arange(cells) + 0.5) / cells).round(3)
    return pd.DataFrame(100 * counts / len(table), pd.Index(y, name="y"), x)


def heat_map(study: Study, stimulus: str, ax: Axes | None = None) -> Axes:
    """The `density` of all viewers' fixations, over the stimulus."""
    ax = backdrop(study, stimulus, ax)
    shares = density(study, stimulus).to_numpy()
    opacity = 0.9 * np.sqrt(shares / (shares.max() or 1))
    extent = frame(study, stimulus)
    image = ax.imshow(shares, "viridis", extent=extent, alpha=opacity, interpolation="bilinear")
    ax.figure.colorbar(image, ax=ax, label="Fixations per cell (%)", shrink=0.7)
    ax.set_title(shorten(stimulus), size=9)
    return ax


def examples(groups: Grouping, chosen: pd.DataFrame) -> Figure:
    """A row of scanpaths for each group.

    Parameters
    ----------
    groups
        Any grouping.
    chosen
        A table with the ``group``, ``viewer`` and ``stimulus`` of each scanpath to draw. For a
        consensus, ``groups.examples()`` gives the most typical.
    """
    columns = chosen["group"].value_counts().max()
    figure, axes = panels(chosen["group"].nunique() * columns, columns, (2.5, 2.05))
    for row, (group, rows) in enumerate(chosen.groupby("group")):
        for ax, example in zip(axes[row * columns :], rows.itertuples(), strict=False):
            scanpath(groups.study, example.stimulus, example.viewer, ax, group)
            discs: Any = ax.collections[0]
            discs.set_sizes(discs.get_sizes() / 2)  # the panels are small
            ax.set_title(f"Group {group}: {ax.get_title()}", size=8)
            ax.tick_params(labelsize=7, colors=NEUTRAL)
    for ax in axes:
        ax.set_visible(ax.has_data())
    return figure


def _faded(pixels: np.ndarray) -> np.ndarray:
    """A quarter of the way to white, and opaque, which draws and saves faster than transparent."""
    return np.dstack([pixels + ~pixels // 4, np.full(pixels.shape[:2], 255, np.uint8)])


def one_stimulus(study: Study, stimulus: str | None) -> tuple[Study, str]:
    """With no stimulus named among several, all are pooled on a blank frame."""
    if stimulus is not None or len(study.stimuli) == 1:
        return study, study.stimuli.index[0] if stimulus is None else stimulus
    frame = study.stimuli[["width", "height"]].max().to_frame("all").T.assign(image=np.nan)
    return replace(study, fixations=study.fixations.assign(stimulus="all"), stimuli=frame), "all"
