"""Alluvial charts: how items flow from the groups of one column to those of the next."""

from html import escape
from itertools import pairwise

import pandas as pd
import plotly.graph_objects as go
from matplotlib.colors import to_rgb

from ..study import some_ids
from .style import NEUTRAL, colour


def alluvial(labels: pd.DataFrame, title: str = "") -> go.Figure:
    """Draw a table of items × groupings. Ribbons take the colour of the first column's groups.

    Hovering over a ribbon names its items.
    """
    labels = labels.dropna().convert_dtypes()
    codes = labels.apply(lambda column: pd.factorize(column, sort=True)[0])
    codes = codes.set_axis(range(codes.shape[1]), axis=1)
    nodes = codes + (codes.max() + 1).cumsum().shift(fill_value=0)
    groups = [group for _, column in labels.items() for group in sorted(column.unique())]
    colours = [NEUTRAL if isinstance(group, str) else colour(int(group)) for group in groups]
    ribbons = [
        (source, target, len(ids), _faded(colours[first]), escape(some_ids(ids, 6)))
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
            "label": [escape(str(group)) for group in groups],
            "color": colours,
            "x": [place for place, size in zip(places, sizes, strict=True) for _ in size],
            "y": [y for size in sizes for y in size.cumsum() - size / 2],
            "pad": 8,
            "thickness": 16,
        },
        link={**link.to_dict("list"), "hovertemplate": "%{customdata}"},
    )
    headings = [
        {"x": place, "y": 1.09, "text": escape(str(name)), "showarrow": False, "xanchor": "center"}
        for place, name in zip(places, labels, strict=True)
    ]
    layout = {
        "title": escape(title),
        "annotations": headings,
        "template": "none",
        "width": 760,
        "height": 400,
        "margin": {"l": 60, "r": 60, "t": 80 if title else 45, "b": 35},
    }
    return go.Figure(chart, layout)


def flows(labels: pd.DataFrame) -> pd.Series:
    """What `alluvial` draws: the number of items on each path through the columns."""
    return labels.value_counts().sort_index().rename("items")


def _faded(hex_colour: str) -> str:
    return "rgba({:.0f},{:.0f},{:.0f},0.4)".format(*(255 * part for part in to_rgb(hex_colour)))
