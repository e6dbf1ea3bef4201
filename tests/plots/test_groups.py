from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ensemblegaze as eg


def test_the_drawn_blocks_are_the_seriated_matrix():
    groups = eg.consensus(eg.simulate(viewer_groups=1), k=4, recipe="paper")
    ax = eg.plots.groups.coassociation(groups)
    ids, sizes = [label.get_text() for label in ax.get_yticklabels()], groups.patterns["size"]
    drawn = ax.collections[0].get_array().repeat(sizes, axis=0).repeat(sizes, axis=1)
    np.testing.assert_allclose(drawn, groups.coassociation.loc[ids, ids], atol=1e-12)


def test_an_alluvial_chart_keeps_every_item_and_its_text():
    labels = pd.DataFrame({"<i>": [0, 0, 1], "b": ["x", "y", "y"]}, ["<b>x</b>", "q", "r"])
    chart = eg.plots.alluvial.alluvial(labels)
    link = chart.data[0].link
    assert list(zip(link.source, link.target, link.value, strict=True)) == [
        (0, 2, 1),
        (0, 3, 1),
        (1, 3, 1),
    ]
    assert link.customdata[0] == "&lt;b&gt;x&lt;/b&gt;"
    assert chart.layout.annotations[0].text == "&lt;i&gt;"


@pytest.mark.parametrize(("setting", "images"), [("0", 0), ("1", 1)])
def test_photographs_can_be_kept_out(demo, monkeypatch, setting, images):
    monkeypatch.setenv("ENSEMBLEGAZE_PHOTOS", setting)
    ax = eg.plots.gaze.scanpath(replace(demo, simulated=False), "s01", "v01")
    assert len(ax.images) == images
    assert ax.yaxis_inverted()


def test_the_density_peaks_where_people_looked():
    table = pd.DataFrame({"viewer": "a", "stimulus": "s", "x": [305] * 3, "y": 55})
    shares = eg.plots.gaze.density(eg.load(table, size=(400, 300)), "s")
    assert shares.stack().idxmax() == (55, 305)
    assert shares.to_numpy().sum() == pytest.approx(100)


def test_activation_takes_the_biclusters_or_their_sorted_table():
    blocks = eg.biclusters(eg.simulate(9, 6), k=2)
    drawn = eg.plots.groups.activation(blocks).collections[0].get_array()
    np.testing.assert_allclose(drawn, blocks.reordered())
    with pytest.raises(eg.GazeError, match="result of biclusters"):
        eg.plots.groups.activation(blocks.activation)
