"""HMMs of gaze: regions on the stimulus, their chains, and the maps that they are compared with."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse
from matplotlib.ticker import MaxNLocator

from ..errors import GazeError
from ..hmm.analyses.prediction import Prediction
from ..hmm.model.parameters import HMM
from ..hmm.model.sequences import read_sequences
from ..stats.relabelling import ALPHA
from ..study import Study
from ..words import plain
from . import gaze
from .maps import difference_map, enclose
from .style import NEUTRAL, axes_or_new, colour, panels, shorten

MOST_MODELS = 12  # side by side; more would be too narrow to read


def state_colour(state: int) -> str:
    """Not the colours of the first two groups, which often stand beside them."""
    return colour([5, 2, 4, 3, 7, 8, 9, 6][state % 8])


def regions(model: HMM, study: Study, stimulus: str | None = None, ax: Axes | None = None) -> Axes:
    """Each state of a `model` as an ellipse of two SDs, which holds 86% of its fixations."""
    if not {"x", "y"} <= set(model.features):
        raise GazeError("Regions can be drawn only for a model of x and y.")
    ax = _close_up(study, gaze.backdrop(*gaze.one_stimulus(study, stimulus), ax))
    plane = [model.features.index(name) for name in "xy"]
    for state, centre in enumerate(model.means[:, plane]):
        variances, vectors = np.linalg.eigh(model.covariances[state][np.ix_(plane, plane)])
        angle, ink = np.degrees(np.arctan2(vectors[1, 0], vectors[0, 0])), state_colour(state)
        ax.add_patch(
            Ellipse(centre, *4 * np.sqrt(variances), angle=angle, ec=ink, fc=(ink, 0.12), lw=2)
        )
        # Regions may share a centre, so each number leans its own way.
        lean = 6 * np.exp(2j * np.pi * state / model.states) * (model.states > 1)
        badge = {"boxstyle": "circle,pad=0.15", "fc": ink, "ec": "white"}
        text: dict[str, Any] = {
            "ha": "center",
            "va": "center",
            "color": "white",
            "size": 8,
            "bbox": badge,
        }
        ax.annotate(str(state), centre, (lean.real, lean.imag), textcoords="offset points", **text)
    return ax


def chain(model: HMM, ax: Axes | None = None) -> Axes:
    """A `model`'s start probabilities, above its transition matrix."""
    ax, states = axes_or_new(ax, (3, 3)), range(model.states)
    ax.imshow(model.chain, "Greys", vmin=0, vmax=1.15, aspect="auto")
    for (row, column), p in np.ndenumerate(model.chain):
        ink, size = "white" if p > 0.6 else "black", min(10, 50 / model.states)
        ax.text(column, row, f"{p:.2f}", ha="center", va="center", color=ink, size=size)
    ax.axhline(0.5, color="black", linewidth=1)
    ax.set_xticks(states)
    ax.set_yticks(range(model.states + 1), ["start", *map(str, states)])
    for labels in (ax.get_xticklabels(), ax.get_yticklabels()[1:]):
        for state, label in enumerate(labels):
            label.set(color=state_colour(state), weight="bold")
    ax.set(xlabel="To region", ylabel="From region")
    ax.spines[:].set_visible(True)
    return ax


def durations(model: HMM, ax: Axes | None = None) -> Axes:
    """The distribution of fixation durations in each state of a `model`."""
    if "duration_ms" not in model.features:
        raise GazeError("The model has no duration_ms among its features.")
    ax, d = axes_or_new(ax), model.features.index("duration_ms")
    means, spreads = model.means[:, d], np.sqrt(model.covariances[:, d, d])
    ms = np.linspace(max(0, (means - 3 * spreads).min()), (means + 3 * spreads).max(), 200)
    for state, (mean, spread) in enumerate(zip(means, spreads, strict=True)):
        density = np.exp(-(((ms - mean) / spread) ** 2) / 2) / (spread * np.sqrt(2 * np.pi))
        ax.plot(ms, 1000 * density, color=state_colour(state), label=f"{state}: {mean:.0f} ms")
    ax.set(xlabel="Fixation duration (ms)", ylabel="Density (per s)")
    ax.legend(fontsize=8)
    return ax


def models(hmms: Mapping[Any, HMM], study: Study, stimulus: str | None = None) -> Figure:
    """A column for each model: its regions, its transitions, and its durations if it has them.

    Parameters
    ----------
    hmms
        A dict from titles to HMMs, such as the ``models`` of a clustering.
    """
    if not 0 < len(hmms) <= MOST_MODELS:
        raise GazeError(f"Choose 1 to {MOST_MODELS} models to draw, not {len(hmms):,}.")
    timed = all("duration_ms" in model.features for model in hmms.values())
    count, heights = len(hmms), [2.4, 1, 1][: 2 + timed]
    size = (3.6 if count > 1 else 4.5, 1.5 * sum(heights) / len(heights))
    figure, axes = panels(count * len(heights), count, size, height_ratios=heights)
    for column, (title, model) in enumerate(hmms.items()):
        regions(model, study, stimulus, axes[column]).set_title(shorten(str(title), 36))
        chain(model, axes[count + column])
        if timed:
            durations(model, axes[2 * count + column])
    return figure


def convergence(
    history: np.ndarray, label: str = "Variational bound", ax: Axes | None = None
) -> Axes:
    """How a fit improved, step by step.

    Parameters
    ----------
    history, label
        The ``history`` of a model or of a clustering, and what the axis calls it.
    """
    ax = axes_or_new(ax, (5, 3))
    ax.plot(np.arange(len(history)) + 1, history, ".-", color=NEUTRAL)
    ax.set(xlabel="Step", ylabel=f"{label} (nats)")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return ax


def by_fixation(
    study: Study, stimulus: str | None = None, count: int = 3
) -> tuple[Figure, pd.DataFrame]:
    """Heat maps of all fixations, and of each trial's first `count`.

    Returns
    -------
    Figure, DataFrame
        The figure, and its densities.
    """
    trials = read_sequences(study, recipe="paper")
    place = trials.places[trials.rows.argsort()]
    study, stimulus = gaze.one_stimulus(study, stimulus)
    shown = (study.fixations["stimulus"] == stimulus).to_numpy()
    masks = {"All fixations": shown} | {
        f"Fixation {t + 1}": shown & (place == t) for t in range(count)
    }
    parts = {title: study.select(mask) for title, mask in masks.items() if mask.any()}
    left, right, bottom, top = gaze.frame(study, stimulus)
    width = 2 + 2.4 * min((right - left) / (bottom - top), 2)  # with room for labels and scale
    figure, axes = panels(len(parts), 2, (width, 3))
    for ax, (title, part) in zip(axes, parts.items(), strict=True):
        gaze.heat_map(part, stimulus, ax).set(title=title, xlim=(left, right), ylim=(bottom, top))
    densities = {title: gaze.density(part, stimulus).stack() for title, part in parts.items()}
    table = pd.concat(densities, names=["map", "y", "x"]).round(3).to_frame("percent")
    return figure, table[table["percent"] >= 0.01]


def difference(
    test: pd.DataFrame, study: Study, stimulus: str | None = None, ax: Axes | None = None
) -> Axes:
    """A difference map. Dashes enclose cells with p ≤ 0.05, and solid lines adjusted p ≤ 0.05.

    Parameters
    ----------
    test
        The result of `hmm.pixel_test`.
    """
    first, second = (shorten(plain(value)) for value in test.attrs["values"])
    label = f"{plain(test.attrs['condition'])}: {second} − {first} (% of fixations per cell)"
    values, ax = test["difference"].unstack(), axes_or_new(ax, (5.5, 4.5))
    difference_map(values, *gaze.one_stimulus(study, stimulus), label, ax).set_title("")
    for column, style in [("p", "dashed"), ("p_adjusted", "solid")]:
        enclose(test[column].unstack() <= ALPHA, ax, style)
    return _close_up(study, ax)


def prediction(result: Prediction, ax: Axes | None = None) -> Axes:
    """Mean accuracy over viewers in each test, with its standard error, against the majority.

    Parameters
    ----------
    result
        The result of `hmm.predict`.
    """
    ax = axes_or_new(ax, (6.5, 3))
    accuracy = result.viewers["accuracy"].groupby(["model", "test"]).agg(["mean", "sem"])
    tests = ["in sample", "in sample, shuffled", "cross-validated"]
    for number, model in enumerate(["hmm", "no transitions"]):
        mean, error = accuracy.loc[model].loc[tests].to_numpy().T
        rows, label = np.arange(3) + 0.2 * number - 0.1, model.replace("hmm", "HMM")
        ax.errorbar(
            mean, rows, xerr=error, fmt="os"[number], color=state_colour(number), label=label
        )
    ax.axvline(accuracy.loc["majority", "mean"].item(), color=NEUTRAL, ls="--", label="majority")
    ax.set_yticks(range(3), tests)
    ax.set(xlabel=f"Accuracy in predicting {result.outcome!r}", ylim=(2.5, -0.5))
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return ax


def scale(scores: pd.DataFrame, column: str = "log_ratio", ax: Axes | None = None) -> Axes:
    """A histogram of one measure of the viewers, stacked by group.

    Parameters
    ----------
    scores, column
        The result of `hmm.viewer_measures` for a clustering, and the column to draw.
    """
    if column not in scores or "group" not in scores:
        raise GazeError(f"The table needs the columns 'group' and {column!r}.")
    ax, groups = axes_or_new(ax, (5.5, 3)), dict(list(scores.groupby("group")[column]))
    bins = np.histogram_bin_edges(scores[column].dropna(), 24).tolist()
    look: dict[str, Any] = {
        "color": list(map(colour, groups)),
        "label": [f"Group {number}" for number in groups],
    }
    ax.hist(list(groups.values()), bins, stacked=True, rwidth=0.9, **look)
    names = {
        "log_ratio": "Log-likelihood, group 0 − group 1 (nats per fixation)",
        "ab_scale": "A–B scale",
    }
    ax.set(xlabel=names.get(column, column), ylabel="Viewers")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend()
    return ax


def _close_up(study: Study, ax: Axes) -> Axes:
    """Take off the stimulus's margins that lie far from anyone's gaze."""
    low, high = np.quantile(study.fixations[["x", "y"]], [0.005, 0.995], axis=0)
    margin = 0.25 * (high - low).max() or 1
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    low, high = np.maximum(low - margin, [left, top]), np.minimum(high + margin, [right, bottom])
    if (low < high).all():
        ax.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]))
    return ax
