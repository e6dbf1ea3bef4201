"""Image properties: boxes on their stimulus, histograms of colour, and the sizes of classes."""

import json
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from ..features.shapes import outlines
from ..images.colour import CHANNELS
from .style import HUES, NEUTRAL, axes_or_new, panels, shorten

MOST_LABELLED = 12  # boxes; more labels would cover the picture


def outline(shape: shapely.Geometry, **style: Any) -> PathPatch:
    """The edges of an area, with those of its holes and separate parts."""
    rings = shapely.get_rings(shapely.get_parts(shape))
    paths = (Path(shapely.get_coordinates(ring), closed=True) for ring in rings)
    return PathPatch(Path.make_compound_path(*paths), fill=False, **style)


def boxes(objects: pd.DataFrame, ax: Axes) -> Axes:
    """Add boxes to the axes of a stimulus. Those that nobody fixated are dotted.

    Parameters
    ----------
    objects
        That stimulus's rows of `object_properties`.
    """
    for box, shape in zip(objects.itertuples(), outlines(objects), strict=True):
        ax.add_patch(outline(shape, linestyle="-" if box.viable else ":", linewidth=1.5))
        if len(objects) <= MOST_LABELLED:
            tag = {"facecolor": "black", "pad": 1, "linewidth": 0}
            ax.annotate(
                shorten(box.label), (box.x1, box.y1), va="bottom", color="white", size=8, bbox=tag
            )
    return ax


def channels(histograms: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """An image's red, green and blue `histograms`, each with a dashed line at its mean."""
    ax = axes_or_new(ax)
    for name in CHANNELS:
        counts, shade = histograms[name], HUES[name]
        mean = counts @ counts.index.to_numpy() / counts.sum()
        ax.plot(100 * counts / counts.sum(), color=shade, label=f"{name}: mean {mean:.0f}")
        ax.axvline(mean, color=shade, linestyle="--", linewidth=1)
    ax.set(xlabel="Channel level (0 to 255)", ylabel="Pixels (%)", xlim=(0, 255), ylim=(0, None))
    ax.legend(fontsize=8)
    return ax


def intensities(
    counts: pd.Series, bounds: Sequence[float], unit: str = "Pixels", ax: Axes | None = None
) -> Axes:
    """A histogram of grey levels, over the low, medium and high ranges.

    Parameters
    ----------
    counts, unit
        The counts by grey level, and what was counted.
    bounds
        The levels where low ends and high begins.
    """
    ax = axes_or_new(ax, (6, 3))
    shares = 100 * counts / counts.sum()
    ax.bar(counts.index, shares, 256 / len(counts), color=NEUTRAL, align="edge")
    edges = [0, *bounds, 255]
    for name, left, right in zip(["low", "medium", "high"], edges, edges[1:], strict=False):
        ax.axvspan(left, right, color="0.92" if name == "medium" else "white", zorder=0)
        ax.text((left + right) / 2, 1.02, name, ha="center", transform=ax.get_xaxis_transform())
    ax.set(xlabel="Grey level (0 to 255)", ylabel=f"{unit} (%)", xlim=(0, 255))
    return ax


def classes(counts: pd.Series, unit: str) -> Figure:
    """A bar chart of the classes of each property, such as hue.

    Parameters
    ----------
    counts, unit
        The result of `class_counts`, and what was counted.
    """
    properties = counts[counts.groupby(level=0).transform("sum") > 0].groupby(level=0, sort=False)
    figure, axes = panels(properties.ngroups, size=(3.3, 2.7))
    for ax, (name, part) in zip(axes, properties, strict=True):
        names = part.index.get_level_values(1)
        bars = ax.bar(names, part, color=[HUES.get(label, NEUTRAL) for label in names])
        ax.bar_label(bars, fmt="{:,.0f}", size=9)
        ax.set(xlabel=str(name).capitalize(), ylabel=unit)
    return figure


def record(content: Any, ax: Axes | None = None) -> Axes:
    """A short piece of `content` as JSON, in a figure: the paper's Figure 3."""
    text = json.dumps(content, indent=2, ensure_ascii=False)
    lines = [re.sub(r"(.{69}).{2,}", r"\1…", line) for line in text.splitlines()]
    ax = axes_or_new(ax, (6, 0.3 + 0.16 * len(lines)))
    ax.text(0, 1, "\n".join(lines), family="monospace", size=9, va="top", parse_math=False)
    ax.set_axis_off()
    return ax
