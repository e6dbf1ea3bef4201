"""The evidence behind a verdict."""

from math import ceil

import numpy as np
from matplotlib.figure import Figure

from ..errors import GazeError
from ..results import Grouping
from ..trust.verdicts.verdict_result import Verdict, maps_of
from ..trust.verdicts.wording import aspect
from .maps import difference_map
from .style import NEUTRAL, colour, id_size, panels, shorten

MOST_DRAWN = 150  # intervals; beyond that, evenly spaced ranks stand for the rest


def scores(verdict: Verdict) -> Figure:
    """Each item's score with its interval, and the scores' histogram, coloured by group.

    Separate groups are drawn in the direction that sets them apart, and three or more in two.

    Parameters
    ----------
    verdict
        The result of `ensemblegaze.verdict`.
    """
    shown = verdict.scores if verdict.separating is None else verdict.separating
    if shown is None:
        raise GazeError(f"A verdict of {verdict.kind!r} has no scores to draw.")
    table = shown.sort_values("score").assign(rank=range(1, len(shown) + 1))
    group = -1 if verdict.labels is None else verdict.labels.reindex(table.index, fill_value=-1)
    groups = table.assign(group=group).groupby("group")
    shades = [NEUTRAL if group < 0 else colour(int(group)) for group, _ in groups]
    names = ["No group" if group < 0 else f"Group {group}" for group, _ in groups]
    score = "Score" if verdict.separating is None else "Separating score"
    figure, (ranks, spread) = panels(2, size=(4.6, 3.4))

    every, axis = ceil(len(table) / MOST_DRAWN), verdict.axis.capitalize()
    for shade, (_, rows) in zip(shades, groups, strict=True):
        drawn = rows[rows["rank"] % every == 0]
        ranks.vlines(drawn["rank"], drawn["low"], drawn["high"], shade, alpha=0.6, linewidth=1)
        ranks.plot(drawn["rank"], drawn["score"], "o", color=shade, markersize=3)
    ranks.locator_params("x", nbins=6)
    if size := id_size(len(table), ranks, square=False):
        ids = [shorten(item, 12) for item in table.index]
        ranks.set_xticks(table["rank"], ids, rotation=90, size=size)
    thinned = f" (one in {every} is drawn)" if every > 1 else ""
    ranks.set(xlabel=f"{axis}, by score{thinned}", ylabel=f"{score} (SD), with 95% interval")

    if verdict.separating is not None and "score_2" in table:
        for shade, name, (_, rows) in zip(shades, names, groups, strict=True):
            spread.plot(rows["score"], rows["score_2"], "o", color=shade, label=name, markersize=4)
        spread.set(xlabel=f"{score} (SD)", ylabel="Second separating score (SD)")
    else:
        bins = np.histogram_bin_edges(table["score"], int(np.clip(len(table) ** 0.5 * 2, 8, 40)))
        values = [rows["score"] for _, rows in groups]
        spread.hist(values, list(bins), stacked=True, color=shades, label=names, edgecolor="white")
        spread.set(xlabel=f"{score} (SD)", ylabel=axis)
        spread.locator_params("y", integer=True)
    if verdict.labels is not None:
        spread.legend(fontsize=8)
    judged = f", judging {verdict.settings['judged']}" if "judged" in verdict.settings else ""
    figure.suptitle(
        f"{axis}, by {aspect(verdict, str(verdict.view))}: {verdict.kind}\n"
        f"({verdict.settings['recipe'].name} recipe{judged})",
        size=11,
    )
    return figure


def maps(result: Verdict | Grouping) -> Figure:
    """Where each group of viewers looks more than the others, or a high scorer more than a low one.

    Each row has the three stimuli that show the difference most. ``verdict.maps`` has the numbers.

    Parameters
    ----------
    result
        A verdict on viewers, or a grouping of them.
    """
    if isinstance(result, Verdict):
        table = result.maps
    elif result.axis == "viewers":
        result.check_one_group_each("A map")
        table = maps_of(result.study, result.settings["recipe"], result.labels)
    else:
        raise GazeError("Maps need groups of viewers.")
    contrasts = table.groupby("contrast", sort=False)
    columns = max(len(rows.index.unique("stimulus")) for _, rows in contrasts)
    figure, axes = panels(contrasts.ngroups * columns, columns, (3.6, 3.1))
    limit = table.abs().max()
    for row, (contrast, rows) in enumerate(contrasts):
        own = axes[row * columns : (row + 1) * columns]
        for ax, (stimulus, cells) in zip(own, rows.groupby("stimulus", sort=False), strict=False):
            grid = cells.droplevel(["contrast", "stimulus"]).unstack()
            difference_map(grid, result.study, stimulus, ax=ax, limit=limit)
            ax.set_title(f"{contrast}\n{shorten(stimulus, 30)}", size=9)
    for ax in axes:
        ax.set_visible(ax.has_data())
    label = "Difference (% of fixations per cell)"
    figure.colorbar(axes[0].images[-1], ax=axes, label=label, shrink=0.8 / contrasts.ngroups**0.5)
    return figure
