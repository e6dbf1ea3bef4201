"""Areas of interest: over the picture and the gaze, along time, and the moves between them."""

import numpy as np
import pandas as pd
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ..errors import GazeError
from ..features.areas import ELSEWHERE, area_sequences
from ..features.shapes import outlines
from ..images.boxes import boxes_of
from ..recipes import Recipe
from ..study import Study
from .gaze import backdrop, frame
from .images import outline
from .style import COLOURS, HUES, MOST_NAMED, axes_or_new, colour, heatmap, shorten

MOST_NUMBERED = 10  # areas; with more, a matrix has no room for its numbers
MOST_LISTED = 20  # in a legend


def overlay(study: Study, stimulus: str, ax: Axes | None = None) -> Axes:
    """A stimulus's areas over its picture and every fixation, to check that they share a frame.

    The axes take in areas and gaze that lie off the stimulus.
    """
    left, right, bottom, top = frame(study, stimulus)
    boxes = _on(study, stimulus)
    ax, shapes = backdrop(study, stimulus, axes_or_new(ax, (6.5, 4.2))), outlines(boxes)
    gaze = study.fixations.loc[study.fixations["stimulus"] == stimulus, ["x", "y"]].to_numpy()
    size = float(np.clip(3000 / len(gaze), 1, 12))
    ax.scatter(gaze[:, 0], gaze[:, 1], size, "black", alpha=0.5, linewidths=0, rasterized=True)
    colours = _colours(study, boxes["label"])
    for label, shape in zip(boxes["label"], shapes, strict=True):
        ax.add_patch(outline(shape, edgecolor=colours[label], linewidth=2))
    # Not the last 2% on each side: one stray fixation would shrink all the rest to a dot.
    seen = [[left, top], [right, bottom], *np.quantile(gaze, [0.02, 0.98], axis=0)]
    seen += list(shapely.total_bounds(shapes).reshape(2, 2))
    low, high = np.min(seen, axis=0), np.max(seen, axis=0)
    ax.add_patch(outline(shapely.box(left, top, right, bottom), edgecolor="0.5", linewidth=0.8))
    ax.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]))
    share = shapely.intersects_xy(shapely.union_all(shapes), *gaze.T).mean()
    simulated = " (simulated)" * study.simulated
    title = f"{shorten(stimulus)}{simulated}: {share:.0%} of {len(gaze):,} fixations in an area"
    ax.set_title(title, size=9)
    _legend(ax, colours)
    return ax


def scarf(
    study: Study, stimulus: str, ax: Axes | None = None, recipe: str | Recipe = "robust"
) -> Axes:
    """A band for each scanpath on a stimulus, coloured by the area that held the gaze.

    Without onsets, durations are laid end to end. Without durations, fixations are counted.
    """
    frame(study, stimulus)
    colours = _colours(study, _on(study, stimulus)["label"]) | {ELSEWHERE: HUES["grey"]}
    table = area_sequences(study, recipe).query("stimulus == @stimulus")
    if table.empty:
        raise GazeError(f"The recipe leaves no fixation on {stimulus!r}.")
    trials = table.groupby(["viewer", "trial"])
    row, start, length = trials.ngroup(), table["onset_ms"], table["duration_ms"]
    label = "Time (ms)"
    if length.isna().all():
        start, length, label = trials.cumcount() + 0.5, 1, "Fixation"
    elif start.isna().all():
        start, label = trials["duration_ms"].cumsum() - length, "Fixation time (ms)"
    xs, ys = [start, start + length, start + length, start], [row - 0.4] * 2 + [row + 0.4] * 2
    shades = [colours[area] for area in table["area"]]
    ax = axes_or_new(ax, (7.5, float(np.clip(1 + 0.18 * trials.ngroups, 2.5, 8))))
    ax.add_collection(PolyCollection(list(np.transpose([xs, ys])), facecolors=shades, lw=0))
    ax.autoscale_view()
    ax.margins(x=0)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ids = trials.size().index.to_frame()
    repeated = ids["viewer"].duplicated().any()
    names = ids["viewer"] + ", " + ids["trial"] if repeated else ids["viewer"]
    step = -(-len(names) // MOST_NAMED)
    ax.set_yticks(range(0, len(names), step), [shorten(name) for name in names[::step]], size=7)
    ax.set(
        xlabel=label, ylabel="Viewer" + ", trial" * bool(repeated), ylim=(len(names) - 0.5, -0.5)
    )
    ax.set_title(shorten(stimulus) + " (simulated)" * study.simulated, size=9)
    _legend(ax, colours)
    return ax


def transitions(matrix: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A heat map of one `matrix` from `area_transitions`."""
    if matrix.index.nlevels > 1:
        raise GazeError("These are several matrices. Draw one, as in transitions.loc[value].")
    shares, ax = matrix.attrs.get("shares"), axes_or_new(ax, (5, 4))
    heatmap(
        matrix.rename(index=shorten, columns=shorten),
        ax=ax,
        vmin=0,
        cmap="Blues",
        annot=len(matrix) <= MOST_NUMBERED,
        fmt=".2f" if shares else ",.0f",
        annot_kws={"size": 8},
        cbar_kws={"label": "Share of the row's saccades" if shares else "Saccades"},
    )
    ax.tick_params("y", rotation=0)
    ax.set(xlabel="To", ylabel="From")
    return ax


def _on(study: Study, stimulus: str) -> pd.DataFrame:
    if (boxes := boxes_of(study).query("stimulus == @stimulus")).empty:
        raise GazeError(f"No area is on {stimulus!r}.")
    return boxes


def _colours(study: Study, shown: pd.Series) -> dict[str, str]:
    """An area keeps its colour from stimulus to stimulus, as long as there are colours enough."""
    every, here = sorted(set(boxes_of(study)["label"])), sorted(set(shown))
    return {
        name: colour((every if len(every) <= len(COLOURS) else here).index(name)) for name in here
    }


def _legend(ax: Axes, colours: dict[str, str]) -> None:
    if len(colours) <= MOST_LISTED:
        handles = [Patch(color=shade) for shade in colours.values()]
        names = [shorten(name) for name in colours]
        ax.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
