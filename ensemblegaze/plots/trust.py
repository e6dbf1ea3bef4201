"""The evidence behind a verdict."""

import numpy as np
from matplotlib.figure import Figure

from ..errors import GazeError
from ..trust.verdict import Verdict
from .gaze import shorten
from .groups import MOST_NAMED
from .style import NEUTRAL, colour, panels

MOST_DRAWN = 150  # intervals; beyond that, evenly spaced ranks stand for the rest


def scores(verdict: Verdict) -> Figure:
    """Each item's score with its interval, and the scores' histogram, coloured by group."""
    if verdict.scores is None:
        raise GazeError(f"A verdict of {verdict.kind!r} has no scores to draw.")
    table = verdict.scores.sort_values("score").assign(rank=range(1, len(verdict.scores) + 1))
    groups = table.assign(group=-1 if verdict.labels is None else verdict.labels).groupby("group")
    figure, (ranks, counts) = panels(2, size=(4.6, 3.4))
    bins = np.histogram_bin_edges(table["score"], int(np.clip(len(table) ** 0.5 * 2, 8, 40)))
    shades = [NEUTRAL if group < 0 else colour(int(group)) for group, _ in groups]
    for shade, (_, rows) in zip(shades, groups, strict=True):
        drawn = rows[rows["rank"] % -(-len(table) // MOST_DRAWN) == 0]
        ranks.vlines(drawn["rank"], drawn["low"], drawn["high"], shade, alpha=0.6, linewidth=1)
        ranks.plot(drawn["rank"], drawn["score"], "o", color=shade, markersize=3)
    ranks.locator_params("x", nbins=6)
    if len(table) <= MOST_NAMED:
        ranks.set_xticks(table["rank"], [shorten(i, 12) for i in table.index], rotation=90, size=7)
    values, names = [rows["score"] for _, rows in groups], [f"Group {g}" for g, _ in groups]
    counts.hist(values, list(bins), stacked=True, color=shades, label=names, edgecolor="white")
    if verdict.labels is not None:
        counts.legend(fontsize=8)
    axis = verdict.axis.capitalize()
    ranks.set(xlabel=f"{axis}, by score", ylabel="Score (SD), with 95% interval")
    counts.set(xlabel="Score (SD)", ylabel=axis)
    figure.suptitle(f"{axis}: {verdict.kind}")
    return figure
