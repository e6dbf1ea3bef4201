"""Alluvial charts: how items flow from the groups of one column to those of the next."""

from html import escape
from itertools import pairwise
from textwrap import wrap

import pandas as pd
import plotly.graph_objects as go
from matplotlib.colors import to_rgb

from ..words import plain
from .style import NEUTRAL, colour, shorten

MOST_LISTED = 6  # ids in a hover label
TITLE_LENGTH = 36  # characters that fit in a line on a phone


def alluvial(labels: pd.DataFrame, title: str = "") -> go.Figure:
    """Ribbons that show how items move between groupings, as a plotly figure.

    Ribbons take the colour of the first column's groups, and hovering over one names its items. The
    chart takes the width of its page.

    Parameters
    ----------
    labels
        Items × groupings, as from `cluster.side_by_side`.
    """
    labels = labels.dropna().convert_dtypes()
    codes = labels.apply(lambda column: pd.factorize(column, sort=True)[0])
    codes = codes.set_axis(range(codes.shape[1]), axis=1)
    nodes = codes + (codes.max() + 1).cumsum().shift(fill_value=0)
    groups = [group for _, column in labels.items() for group in sorted(column.unique())]
    colours = [NEUTRAL if isinstance(group, str) else colour(int(group)) for group in groups]
    ribbons = [
        (source, target, len(ids), _faded(colours[first]), _listed(ids))
        for left, right in pairwise(nodes)
        for (first, source, target), ids in nodes.groupby(
            [nodes[0], nodes[left], nodes[right]]
        ).groups.items()
    ]
    link = pd.DataFrame(ribbons, columns=["source", "target", "value", "color", "customdata"])
    sizes = [nodes[column].value_counts(normalize=True).sort_index() for column in nodes]
    places = [0.001 + 0.998 * column / max(len(sizes) - 1, 1) for column in nodes]
    chart = go.Sankey(
        arrangement="snap",
        valueformat="d",
        node={
            "label": [escape(shorten(str(group))) for group in groups],
            "color": colours,
            "x": [place for place, size in zip(places, sizes, strict=True) for _ in size],
            "y": [y for size in sizes for y in size.cumsum() - size / 2],
            "pad": 8,
            "thickness": 16,
        },
        link={**link.to_dict("list"), "hovertemplate": "%{customdata}"},
    )
    # The outer headings lean inwards, so that the chart needs no margins.
    anchors = ["left", *["center"] * (len(places) - 2), "right"]
    headings = [
        {
            "x": place,
            "y": 1.02,
            "text": _lines(plain(name), max(48 // len(places), 10)),
            "showarrow": False,
            "xanchor": anchor,
            "yanchor": "bottom",
            "font": {"size": 11},
        }
        for place, anchor, name in zip(places, anchors, labels, strict=False)
    ]
    layout = {
        "title": {"text": _lines(title, TITLE_LENGTH), "font": {"size": 15}, "y": 0.94},
        "annotations": headings,
        "template": "none",
        "height": 420,
        "margin": {"l": 10, "r": 10, "t": 100 if title else 50, "b": 35},
    }
    return go.Figure(chart, layout)


def flows(labels: pd.DataFrame) -> pd.Series:
    """What `alluvial` draws: the number of items on each path through the columns of `labels`."""
    return labels.value_counts().sort_index().rename("items")


def _listed(ids: pd.Index) -> str:
    """One id to a line, so that the label stays inside the chart."""
    lines = [escape(shorten(str(item))) for item in ids[:MOST_LISTED]]
    return "<br>".join(lines + [f"and {len(ids) - MOST_LISTED:,} more"] * (len(ids) > MOST_LISTED))


def _lines(text: str, length: int) -> str:
    return "<br>".join(map(escape, wrap(text, length)))


def _faded(hex_colour: str) -> str:
    return "rgba({:.0f},{:.0f},{:.0f},0.4)".format(*(255 * part for part in to_rgb(hex_colour)))
