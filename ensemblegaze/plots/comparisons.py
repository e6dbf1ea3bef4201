"""Known groups and conditions: every viewer's values, the effects, and where gaze differs."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..comparisons.comparison import Comparison
from ..errors import GazeError, check_choice
from ..stats.factors import Factor
from ..stats.relabelling import ALPHA
from ..stats.wording import p_text
from ..words import capital, plain
from .gaze import one_stimulus
from .maps import difference_map, enclose
from .style import NEUTRAL, axes_or_new, colour, panels, shorten

MOST_PANELS = 12  # more measures than this do not fit on a screen


def effects(result: Comparison, measures: Sequence[str] | None = None) -> Figure:
    """A panel for each measure, with each viewer's means.

    Parameters
    ----------
    result
        The result of `compare`.
    measures
        The names of those to draw. By default all or, of more than twelve, the clearest, and the
        figure says so.
    """
    p = result.effects["p_adjusted"].groupby("measure", sort=False).min().dropna()
    names = list(p.index[p.rank(method="first") <= MOST_PANELS] if measures is None else measures)
    if not names:
        raise GazeError("There is no measure to draw.")
    columns = 4 if len(names) > 6 or len(names) == 4 else 3
    figure, axes = panels(len(names), columns, (3.2, 2.8 + 0.15 * len(result.plan.terms)))
    for ax, name in zip(axes, names, strict=True):
        measure(result, name, ax, legend=False)
    if len(result.plan.factors) > 1:
        handles, labels = axes[0].get_legend_handles_labels()
        title = plain(_roles(result)[1].name)
        figure.legend(
            handles, labels, title=title, loc="outside upper center", ncols=min(len(labels), 6)
        )
    note = f"Each point is a {'viewer' if result.plan.viewer.any() else 'trial'}. "
    note += "The p-values are corrected over the measures."
    if measures is None and len(names) < len(p):
        note += f" These are the {len(names)} clearest of {len(p)}."
    figure.supxlabel(note, size=9, color=NEUTRAL)
    return figure


def measure(result: Comparison, name: str, ax: Axes | None = None, legend: bool = True) -> Axes:
    """Each viewer's mean of one measure in each cell, with the cells' means or a fitted line.

    Thin lines join a viewer's values where the column varies within viewers.

    Parameters
    ----------
    result, name
        The result of `compare`, and the measure's name in it.
    legend
        Whether to draw the legend of a second column.
    """
    check_choice("The measure", name, result.measures.columns)
    ax, (across, *second) = axes_or_new(ax, (4, 3.5)), _roles(result)
    values = result.viewers[name].dropna()
    viewer, x = (values.index.get_level_values(level) for level in (0, across.name))
    series = _series(values.index, second[0]) if second else {"": np.ones(len(values), bool)}
    joined = result.plan.varies[across.name] != "between viewers" and result.plan.viewer.any()
    at = np.asarray(pd.Index(across.levels).get_indexer(x) if across.levels else x, float)
    step = 0.7 / len(series)
    # A viewer keeps one offset, so that their line runs level with the others'.
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(viewer))[pd.factorize(viewer)[0]]
    for number, (label, own) in enumerate(series.items()):
        shift, y = step * (number - (len(series) - 1) / 2), values.to_numpy()[own]
        spot = at[own] + bool(across.levels) * (shift + step * jitter[own])
        ink = [colour(int(level) if across.levels and not second else number) for level in at[own]]
        if joined:
            for rows in pd.Series(spot).groupby(viewer[own]).indices.values():
                rows = rows[spot[rows].argsort()]
                ax.plot(
                    spot[rows],
                    y[rows],
                    color=colour(number) if second else NEUTRAL,
                    lw=0.4,
                    alpha=0.3,
                )
        ax.scatter(spot, y, 12, ink, alpha=0.75, linewidths=0, label=label, zorder=2)
        if across.levels:
            means = pd.Series(y).groupby(at[own]).mean()
            ax.hlines(
                means,
                means.index + shift - 0.4 * step,
                means.index + shift + 0.4 * step,
                "black",
                zorder=3,
            )
        elif len(set(spot)) > 1:
            ax.plot(*np.polynomial.Polynomial.fit(spot, y, 1).linspace(2), color=colour(number))
    if across.levels:
        labels = [fill(shorten(plain(level), 24), 12) for level in across.levels]
        ax.set_xticks(range(len(labels)), labels, rotation=90 * (len(labels) > 4))
    words, p = result.measures.attrs, result.effects["p_adjusted"].xs(name, level="measure")
    meaning, unit = words["meanings"][name], words["units"][name]
    label = capital(meaning) + f" ({unit})" * (not meaning.endswith(unit))
    ax.set_xlabel(plain(across.name))
    ax.set_ylabel(fill(label, 28), size=9)
    ax.set_title("\n".join(f"{_term(result, term)}: {p_text(p[term])}" for term in p.index), size=9)
    if second and legend:
        ax.legend(title=plain(second[0].name), frameon=True)
    return ax


def sizes(result: Comparison, term: str | None = None, ax: Axes | None = None) -> Axes:
    """Each measure's standardised effect with its 95% interval. Filled ones are significant.

    Parameters
    ----------
    result
        The result of `compare`.
    term
        The column, or interaction such as ``"age:phase"``, to draw. By default, the first.
    """
    term = _chosen(result, term)
    if (table := result.effects.loc[term].dropna(subset="standardised")).empty:
        raise GazeError("No measure varies enough to have a standardised effect.")
    ax = axes_or_new(ax, (7, 1.2 + 0.36 * len(table)))
    scale = (table["standardised"] / table["estimate"]).fillna(0)
    rows, found = np.arange(len(table)), table["p_adjusted"] <= ALPHA
    ax.axvline(0, color=NEUTRAL, lw=0.8)
    ax.hlines(rows, table["low"] * scale, table["high"] * scale, "black")
    ax.scatter(
        table["standardised"],
        rows,
        36,
        np.where(found, "black", "white"),
        edgecolors="black",
        zorder=3,
    )
    labels = table.index.map(result.measures.attrs["meanings"])
    contrasts = table["contrast"].unique()
    ax.set_yticks(
        rows, labels if len(contrasts) == 1 else labels + "\n" + table["contrast"], size=9
    )
    about = f": {contrasts[0]}" if len(contrasts) == 1 else ""
    ax.set(xlabel=fill(f"Standardised effect{about}", 50), title=_term(result, term))
    ax.set_ylim(len(rows) - 0.5, -0.5)
    return ax


def maps(result: Comparison, term: str | None = None) -> Figure:
    """A term's difference maps. Lines enclose the patches with a corrected p ≤ 0.05.

    Parameters
    ----------
    result
        The result of `compare`.
    term
        The column, or interaction such as ``"age:phase"``, to draw. By default, the first.
    """
    found = result.maps[term := _chosen(result, term)]
    if not found.contrasts:
        raise GazeError(found.summary())
    limit = float(found.cells["difference"].abs().max())
    clear = found.clusters.index[found.clusters["p"] <= ALPHA]
    figure, axes = panels(len(found.contrasts), 3, (5.5, 4.5) if found.pooled else (4.4, 3.8))
    amount = "fixation time" if result.settings["weight"] == "duration" else "fixations"
    for ax, (name, contrast) in zip(axes, found.contrasts.items(), strict=True):
        label = f"Difference (% of {amount} per cell)" if ax is axes[-1] else None
        study, stimulus = one_stimulus(result.screened, None if found.pooled else name)
        difference_map(found.difference.loc[name], study, stimulus, label, ax, limit)
        own = [number for stimulus, number in clear if stimulus == name]
        enclose(found.cells.loc[name, "cluster"].isin(own).unstack("x"), ax)
        ax.set_title(fill(contrast if found.pooled else f"{shorten(name)}: {contrast}", 48), size=9)
    shown = f": the {len(axes)} most telling of {found.searched:,} stimuli" * (
        found.searched > len(axes)
    )
    figure.suptitle(f"{_term(result, term)}{shown}", size=11)
    figure.supxlabel("Lines enclose patches with corrected p ≤ .05, if any.", size=9, color=NEUTRAL)
    return figure


def _roles(result: Comparison) -> list[Factor]:
    """The column that runs across, and then the one in colour."""
    varies = result.plan.varies
    return sorted(
        result.plan.factors, key=lambda f: (bool(f.levels), varies[f.name] == "between viewers")
    )


def _series(index: pd.MultiIndex, factor: Factor) -> dict[str, np.ndarray]:
    values = index.get_level_values(factor.name)
    if factor.levels:
        return {shorten(plain(level), 24): values == level for level in factor.levels}
    middle = np.median(values)
    return {f"up to {middle:.3g}": values <= middle, f"over {middle:.3g}": values > middle}


def _chosen(result: Comparison, term: str | None) -> str:
    term = next(iter(result.plan.terms)) if term is None else term
    check_choice("term", term, result.plan.terms)
    return term


def _term(result: Comparison, term: str) -> str:
    return " × ".join(shorten(plain(factor.name)) for factor in result.plan.terms[term])
