"""One look for every figure: a colour-blind-safe colour per group, and plain text."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, then three of Paul Tol's muted colours.
COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442"),
    *("#332288", "#882255", "#999933"),
)
NEUTRAL = "#666666"
# Hues stand for themselves, in Paul Tol's shades: colour-blind-safe, and no group's colour.
HUES = {"red": "#CC6677", "green": "#117733", "blue": "#6699CC", "grey": "#BBBBBB"}

MOST_NAMED = 40  # items whose ids still fit along an axis
SMALLEST_FONT, LINE_HEIGHT = 4.5, 1.1  # in points, and in font sizes
DRAWN_SHARE = 0.55  # of a panel's side, at the least, once labels and a scale have their room

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": plt.cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "axes.titley": 1,  # or Matplotlib measures every tick again, to keep the title clear of them
    "figure.constrained_layout.use": True,
    "figure.dpi": 80,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "text.hinting": "none",  # so that a layout made for the screen holds in print too
    "text.parse_math": False,  # an id with dollar signs is text
}


def colour(group: int) -> str:
    """The colour that the `group` of this number has in every figure."""
    return COLOURS[group % len(COLOURS)]


def panels(
    count: int = 1, columns: int = 3, size: tuple[float, float] = (4, 3.2), **options: Any
) -> tuple[Figure, list[Axes]]:
    """A figure with `count` panels of `size` inches each, `columns` to a row.

    Parameters
    ----------
    **options
        For Matplotlib's ``subplots``, such as ``sharey=True``.

    Returns
    -------
    Figure, list
        The figure, and the axes of its panels.
    """
    columns = min(columns, count)
    rows = -(-count // columns)
    figure, axes = plt.subplots(
        rows,
        columns,
        figsize=(size[0] * columns, size[1] * rows),
        layout="constrained",
        squeeze=False,
        **options,
    )
    for spare in axes.flat[count:]:
        spare.remove()
    return figure, list(axes.flat[:count])


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (5, 3.8)) -> Axes:
    return panels(size=size)[1][0] if ax is None else ax


def heatmap(table: Any, ax: Axes, **options: Any) -> None:
    """seaborn's, without its drawing of the whole figure to see whether the labels overlap."""
    import seaborn as sns

    ax.figure.set_visible(False)
    try:
        sns.heatmap(table, ax=ax, **options)
    finally:
        ax.figure.set_visible(True)


def shorten(name: str, most: int = 20) -> str:
    return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-most // 2 :]}"


def id_size(count: int, ax: Axes, square: bool = True) -> float | None:
    """The font size at which ids fit along the axes, or None if none is legible."""
    spec = ax.get_subplotspec()
    rows, columns = spec.get_geometry()[:2] if spec else (1, 1)
    width, height = 72 * np.divide(ax.figure.bbox.size, [columns, rows]) / ax.figure.dpi
    length = DRAWN_SHARE * (min(width, height) if square else width)
    size = min(7, length / count / LINE_HEIGHT)
    return size if size >= SMALLEST_FONT else None
