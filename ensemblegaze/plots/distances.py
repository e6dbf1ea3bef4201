"""Scanpath distances: what each one pairs up, the matrices, and what they follow."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..cluster.ensemble import Consensus
from ..features.metrics import IN_PIXELS, NAMES, SIMILARITIES
from .groups import coassociation
from .style import NEUTRAL, axes_or_new, colour, heatmap, id_size, panels, shorten


def pairing(a: np.ndarray, b: np.ndarray, links: np.ndarray, ax: Axes | None = None) -> Axes:
    """Two scanpaths, with dashed lines between the fixations that a metric pairs.

    Parameters
    ----------
    a, b
        Arrays with each fixation's x and y.
    links
        The fixations of `a` × those of `b`: true for each pair to join.
    """
    ax = axes_or_new(ax)
    for i, j in np.argwhere(links):
        ax.plot(*np.transpose([a[i], b[j]]), "--", color="black", linewidth=1.2)
    for group, (name, path) in enumerate({"a": a, "b": b}.items()):
        ax.plot(*path.T, "o-", color=colour(group), markersize=12, label=name)
        for number, point in enumerate(path, 1):
            ax.annotate(str(number), point, ha="center", va="center", color="white", size=8)
    ax.set(xlabel="x (px)", ylabel="y (px)", aspect="equal")
    ax.margins(0.12)
    ax.yaxis.set_inverted(True)
    return ax


def matrix(distances: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A heat map of the `distances` from `scanpath_distances`.

    Its diagonal is left blank, or it would take the scale.
    """
    ax = axes_or_new(ax, (4.8, 4))
    metric, size = distances.attrs["metric"], id_size(len(distances), ax)
    names = [shorten(viewer, 12) for viewer in distances] if size else False
    heatmap(
        distances.mask(np.eye(len(distances), dtype=bool)),
        ax=ax,
        cmap="viridis",
        square=True,
        xticklabels=names,
        yticklabels=names,
        cbar_kws={"label": _label(metric), "shrink": 0.7},
        rasterized=not size,
    )
    ax.tick_params("x", labelsize=size, rotation=90)
    ax.tick_params("y", labelsize=size, rotation=0)
    ax.set(xlabel="Viewer", ylabel="Viewer", title=NAMES[metric])
    return ax


def against_count(pairs: pd.DataFrame) -> Figure:
    """How far each distance follows the number of fixations.

    Parameters
    ----------
    pairs
        A row for each pair of viewers, with ``fixations`` and a column named after each metric.
    """
    metrics = [name for name in pairs if name in NAMES]
    figure, axes = panels(len(metrics), size=(3.4, 2.8))
    size = float(np.clip(2000 / len(pairs), 1, 16))
    for ax, metric in zip(axes, metrics, strict=True):
        ax.scatter(
            pairs["fixations"], pairs[metric], size, NEUTRAL, linewidths=0, rasterized=size < 3
        )
        ax.set(xlabel="Fixations per scanpath (pair's mean)", ylabel=_label(metric))
    return figure


def coassociations(groupings: Mapping[str, Consensus], columns: int = 3) -> Figure:
    """The co-association matrices of several groupings, as in the paper's Figures 4, 6 and 9.

    Parameters
    ----------
    groupings
        A dict from titles to results of `consensus`.
    columns
        The panels in a row.
    """
    figure, axes = panels(len(groupings), columns, (4, 3.4))
    for ax, (name, groups) in zip(axes, groupings.items(), strict=True):
        coassociation(groups, ax).set_title(f"{name}, k = {groups.k}")
    return figure


def _label(metric: str) -> str:
    if metric in SIMILARITIES:
        return f"1 − {NAMES[metric]}"
    return f"{NAMES[metric]} distance ({'px' if metric in IN_PIXELS else '0 to 1'})"
