"""Feature tables and groupings: k curves, co-association, compositions and activations."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..cluster.ensemble import Consensus
from ..cluster.twoway import Biclusters
from ..errors import GazeError
from ..words import capital, plain
from .style import HUES, MOST_NAMED, NEUTRAL, axes_or_new, colour, heatmap, id_size, panels, shorten

INDICES = {
    "silhouette": "Silhouette (higher is better)",
    "davies_bouldin": "Davies-Bouldin (lower is better)",
    "calinski_harabasz": "Calinski-Harabasz (higher is better)",
}


def curves(table: pd.DataFrame, ylabel: str, ax: Axes | None = None) -> Axes:
    """A grey line for each column of a `table`, against its index.

    Parameters
    ----------
    table
        With up to four columns.
    ylabel
        What the values are.
    """
    ax = axes_or_new(ax, (5, 3.2))
    for (name, values), style in zip(table.items(), ["o-", "s--", "^:", "D-."], strict=False):
        ax.plot(values, style, color="0.2", markerfacecolor="white", label=name)
    ax.set(xlabel=table.index.name, ylabel=ylabel)
    if table.shape[1] > 1:
        ax.legend()
    return ax


def k_curves(sweep: pd.DataFrame, title: str = "") -> Figure:
    """The three indices against k, with a line for each base method.

    Parameters
    ----------
    sweep
        The result of `cluster.sweep`.
    """
    figure, axes = panels(3, size=(3.5, 3.1))
    for ax, (index, label) in zip(axes, INDICES.items(), strict=True):
        table = sweep[index].unstack("method").rename_axis("Number of groups, k")
        curves(table, label, ax).set_xticks(table.index)
    figure.suptitle(title)
    return figure


def coassociation(groups: Consensus, ax: Axes | None = None) -> Axes:
    """How many of the three methods put each pair of items together, sorted by group.

    Parameters
    ----------
    groups
        The result of `consensus`. Items with the same labels are one block, so any size fits.
    """
    ax = axes_or_new(ax, (4.8, 4.2))
    patterns = groups.patterns
    votes = patterns[groups.members.columns].to_numpy()
    edges = np.r_[0, patterns["size"].cumsum()]
    together = (votes[:, None] == votes).mean(axis=2)
    mesh = ax.pcolormesh(edges, edges, together, cmap="Greys", vmin=0, vmax=1)
    bar = ax.figure.colorbar(mesh, ax=ax, label="Methods that put the pair together", shrink=0.7)
    bar.set_ticks([0, 1 / 3, 2 / 3, 1], labels=["0/3", "1/3", "2/3", "3/3"])
    for group, end in groups.sizes.cumsum().items():
        start = end - groups.sizes[group]
        corners = [start, end, end, start, start], [start, start, end, end, start]
        ax.plot(*corners, color=colour(group), linewidth=2.5, clip_on=False)
    if size := id_size(len(groups.labels), ax):
        table = groups.members.assign(consensus=groups.labels)
        ids = table.sort_values(["consensus", *groups.members], kind="stable").index
        names, ticks = [shorten(name, 12) for name in ids], np.arange(len(ids)) + 0.5
        ax.set_xticks(ticks, names, rotation=90, size=size)
        ax.set_yticks(ticks, names, size=size)
    label = f"{groups.axis.capitalize()}, by group"
    ax.set(xlabel=label, ylabel=label, xlim=(0, edges[-1]), ylim=(edges[-1], 0), aspect="equal")
    return ax


def composition(counts: pd.DataFrame, ax: Axes | None = None, unit: str = "items") -> Axes:
    """A stacked bar for each group, split by category.

    Parameters
    ----------
    counts
        Groups × categories, as from ``pd.crosstab``.
    unit
        What was counted, such as ``"viewers"``.
    """
    from matplotlib import colormaps

    ax = axes_or_new(ax, (4.5, 3.2))
    shares = 100 * counts.div(counts.sum(axis=1), axis=0)
    # Group colours stay with groups; other categories get shades of another scale.
    shades = colormaps["cividis"](np.linspace(0, 1, counts.shape[1]))
    numbered = pd.api.types.is_integer_dtype(counts.columns)
    colours = [colour(group) for group in counts] if numbered else shades
    if set(counts) <= HUES.keys():
        colours = [HUES[hue] for hue in counts]
    shares.plot.bar(stacked=True, ax=ax, color=colours, rot=0, edgecolor="white", width=0.8)
    ax.set(xlabel=_words(counts.index.name or "group"), ylabel=f"Share of {unit} (%)")
    title = _words(counts.columns.name or "")
    ax.legend(title=title, loc="upper left", bbox_to_anchor=(1, 1), reverse=True, fontsize=8)
    return ax


def heat_table(
    table: pd.DataFrame, label: str, ax: Axes | None = None, limit: float | None = None
) -> Axes:
    """A heat map of signed values, such as z-scores or correlations, annotated if it is small.

    Parameters
    ----------
    table, label
        The values, and what the colour bar calls them.
    limit
        The value of the deepest colour. By default, the 99th percentile of the absolute values.
    """
    ax = axes_or_new(ax, (7, float(np.clip(1.8 + 0.25 * len(table), 3, 6))))
    limit = limit or float(np.nanquantile(np.abs(table.to_numpy(float)), 0.99)) or 1
    heatmap(
        table.rename(index=lambda name: shorten(str(name))),
        ax=ax,
        cmap="RdBu_r",
        vmin=-limit,
        vmax=limit,
        annot=table.size <= 64,
        fmt=".2f",
        annot_kws={"size": 8},
        xticklabels=table.shape[1] <= MOST_NAMED,
        yticklabels=len(table) <= MOST_NAMED,
        cbar_kws={"label": label},
        rasterized=table.size > 2000,
    )
    ax.tick_params(labelsize=8)
    ax.tick_params(axis="y", rotation=0, labelsize=8 if len(table) <= 24 else 6)
    ax.set(xlabel=_words(table.columns.name or "feature"), ylabel=_words(table.index.name or ""))
    return ax


def activation(blocks: Biclusters | pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A heat map of a biclustering, with lines between the biclusters.

    Parameters
    ----------
    blocks
        The result of `biclusters`, or the table that its ``reordered()`` gives.
    """
    blocks = blocks.reordered() if isinstance(blocks, Biclusters) else blocks
    if not (isinstance(blocks, pd.DataFrame) and blocks.index.nlevels == 2):
        raise GazeError("This plot takes the result of biclusters, or its table reordered().")
    ax = axes_or_new(ax, (5, 3.8))
    heat_table(blocks.droplevel(0).droplevel(0, axis=1), "Activation (z-score)", ax)
    for index, draw, place in [
        (blocks.index, ax.axhline, ax.set_yticks),
        (blocks.columns, ax.axvline, ax.set_xticks),
    ]:
        sizes = index.get_level_values(0).value_counts().sort_index()
        for edge in sizes.cumsum()[:-1]:
            draw(edge, color="black", linewidth=1.5)
        place(sizes.cumsum() - sizes / 2, sizes.index, rotation=0)
    ax.set(xlabel=_words(blocks.columns.names[0]), ylabel=_words(blocks.index.names[0]))
    return ax


def scatter(points: pd.DataFrame, labels: pd.Series | None = None, ax: Axes | None = None) -> Axes:
    """The first two columns of a table against each other, coloured by group.

    Parameters
    ----------
    points
        A table with a row for each item.
    labels
        Each item's group. With None, all are grey.
    """
    ax = axes_or_new(ax)
    groups = pd.Series(0, points.index) if labels is None else labels.reindex(points.index)
    size = float(np.clip(3000 / len(points), 2, 40))
    for group, rows in points.groupby(groups):
        shade = NEUTRAL if labels is None else colour(int(group))
        x, y = rows.iloc[:, 0], rows.iloc[:, 1] if rows.shape[1] > 1 else np.zeros(len(rows))
        ax.scatter(x, y, size, shade, label=f"Group {group}", linewidths=0, rasterized=size < 3)
    if labels is not None:
        ax.legend(fontsize=8, markerscale=max(1, 5 / size**0.5))
    ax.set(**dict(zip(["xlabel", "ylabel"], points.columns, strict=False)))
    return ax


def histograms(table: pd.DataFrame, unit: str) -> Figure:
    """One histogram for each variable.

    Parameters
    ----------
    table
        The result of `binned`.
    unit
        What was counted, such as ``"Fixations"``.
    """
    import seaborn as sns

    variables = table.groupby("variable", sort=False)
    figure, axes = panels(len(variables), size=(3.5, 2.8))
    for ax, (label, bins) in zip(axes, variables, strict=True):
        edges = [*bins["from"], bins["to"].iloc[-1]]
        sns.histplot(bins, x="from", weights="count", bins=edges, color=NEUTRAL, ax=ax)
        ax.set(xlabel=label, ylabel=unit)
    return figure


def binned(values: pd.DataFrame, bins: int = 30) -> pd.DataFrame:
    """The numbers of `histograms`: the counts of each column of `values`, in equal `bins`.

    Returns
    -------
    DataFrame
        ``variable``, ``from``, ``to`` and ``count``. The last bin also holds the top half percent.
    """
    tables = []
    for name, column in values.dropna(axis=1, how="all").items():
        column = column.dropna().clip(upper=column.quantile(0.995, "higher")).round(9)
        small = (column % 1 == 0).all() and np.ptp(column) <= 2 * bins
        whole = np.arange(column.min() - 0.5, column.max() + 1) if small else bins
        counts, edges = np.histogram(column, whole)
        table = {"variable": name, "from": edges[:-1], "to": edges[1:], "count": counts}
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True)


def _words(name: object) -> str:
    return capital(plain(name))
