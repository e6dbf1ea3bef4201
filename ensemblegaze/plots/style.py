"""One look for every figure: a colour-blind-safe colour per group, and plain text."""

from typing import Any

import matplotlib.pyplot as plt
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
