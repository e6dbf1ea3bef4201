"""A diagram of steps and what feeds each."""

import pandas as pd
from matplotlib.axes import Axes

from .style import NEUTRAL, axes_or_new

ENSEMBLEGAZE = pd.DataFrame(
    [
        ("Gaze data\n(01)", 0, 1, []),
        ("Image properties\n(02)", 1, 0, [0]),
        ("Features and\ndistances (03, 04)", 1, 1, [0]),
        ("Object features\n(06)", 2, 0, [1, 2]),
        ("Base clusterings\nand k (03)", 2, 1, [2, 3]),
        ("Biclustering\n(07)", 2, 2, [2]),
        ("Consensus\n(05)", 3, 1, [4]),
        ("Two-step\nconsensus (07)", 3, 0, [6]),
        ("Comparison and\nverdict (08)", 4, 1, [5, 6, 7]),
    ],
    columns=["step", "column", "row", "after"],
)


def diagram(steps: pd.DataFrame = ENSEMBLEGAZE, ax: Axes | None = None) -> Axes:
    """A flow chart, by default of the steps of EnsembleGaze.

    Parameters
    ----------
    steps
        A table with each ``step``'s text, its ``column`` and ``row``, and the list of the table's
        rows that it comes ``after``.
    """
    ax = axes_or_new(ax, (9.5, 3))
    style = {"boxstyle": "round,pad=0.5", "facecolor": "0.95", "edgecolor": NEUTRAL}
    boxes = [
        ax.text(step.column, step.row, step.step, ha="center", va="center", bbox=style)
        for step in steps.itertuples()
    ]
    for box, sources in zip(boxes, steps["after"], strict=True):
        for source in (boxes[number] for number in sources):
            ends = {"patchA": source.get_bbox_patch(), "patchB": box.get_bbox_patch()}
            arrow = {"arrowstyle": "-|>", "color": NEUTRAL, **ends}
            ax.annotate("", box.get_position(), source.get_position(), arrowprops=arrow)
    ax.set(xlim=(-0.5, steps["column"].max() + 0.5), ylim=(steps["row"].max() + 0.4, -0.4))
    ax.set_axis_off()
    return ax
