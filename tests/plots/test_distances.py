import numpy as np
import pandas as pd

import ensemblegaze as eg


def test_a_pairing_links_the_chosen_fixations():
    a, b = np.array([[0, 1], [2, 3]]), np.array([[4, 5], [6, 7]])
    ax = eg.plots.distances.pairing(a, b, np.array([[0, 1], [0, 0]]))
    assert ax.lines[0].get_xydata().tolist() == [[0, 1], [6, 7]]
    assert len(ax.lines) == 3
    assert ax.yaxis_inverted()


def test_the_diagonal_does_not_take_the_colour_scale(demo):
    distances = eg.scanpath_distances(demo)
    mesh = eg.plots.distances.matrix(distances).collections[0]
    assert mesh.norm.vmin == distances[distances > 0].min(axis=None)


def test_each_metric_gets_a_panel_with_its_unit():
    pairs = pd.DataFrame({"dtw": [5, 6], "sbtded": [0.1, 0.2], "fixations": [3, 4]})
    axes = eg.plots.distances.against_count(pairs).axes
    assert [ax.get_ylabel() for ax in axes] == ["DTW distance (px)", "SBTDED distance (0 to 1)"]
    assert axes[0].collections[0].get_offsets().tolist() == [[3, 5], [4, 6]]


def test_coassociations_are_titled_with_their_k(demo):
    figure = eg.plots.distances.coassociations({"one": eg.consensus(demo, k=3)})
    assert figure.axes[0].get_title() == "one, k = 3"
