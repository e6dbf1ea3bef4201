import numpy as np
import pandas as pd
import pytest

import ensemblegaze as eg
from ensemblegaze.screening import apply_exclusions


def table(**columns):
    return pd.DataFrame({"viewer": list("baab"), "x": [1, 2, 3, 4], "y": 0, **columns})


def test_build_completes_the_columns_and_leaves_the_input_alone():
    given = table(age=[30, 20, 20, 30])
    before = given.copy()
    study = eg.Study.build(given)
    assert list(study.fixations) == [
        *("viewer", "stimulus", "trial", "x", "y", "onset_ms", "duration_ms", "age")
    ]
    assert list(study.stimuli) == ["width", "height", "image"]
    pd.testing.assert_frame_equal(given, before)
    with pytest.raises(eg.GazeError, match="'duration_ms'"):
        study.require("duration_ms", "This")


def test_unusable_rows_are_counted_once():
    study = eg.Study.build(table(x=[np.nan, np.inf, 3, 4], viewer=[None, "a", None, "b"]))
    assert study.left_out == {"no position": 2, "no viewer": 1}


def test_an_empty_study_says_so():
    with pytest.raises(eg.GazeError, match="empty"):
        eg.Study.build(table().iloc[:0])


@pytest.mark.parametrize(
    ("onsets", "rows"), [(np.nan, [1, 2, 0, 3]), ([900, 500, 100, 300], [2, 1, 3, 0])]
)
def test_scanpaths_are_in_time_order_or_else_row_order(onsets, rows):
    paths = eg.Study.build(table(onset_ms=onsets)).scanpaths()
    assert paths.rows.tolist() == rows
    assert paths.index.get_level_values("viewer").tolist() == ["a", "b"]


def test_robust_counts_its_exclusions_and_paper_has_none():
    study = eg.Study.build(table(duration_ms=[49, 50, 60, 70], viewer_known=[1, 1, 1, 0]))
    kept, counts = apply_exclusions(study, eg.ROBUST, "viewers")
    assert counts == {"shorter than 50 ms": 1, "viewer unknown": 1}
    assert kept.fixations["x"].tolist() == [2, 3]
    assert apply_exclusions(study, eg.ROBUST, "stimuli")[1] == {"shorter than 50 ms": 1}
    assert apply_exclusions(study, eg.PAPER, "viewers") == (study, {})


def test_seconds_read_as_ms_point_to_the_unit():
    with pytest.raises(eg.GazeError, match="time unit"):
        apply_exclusions(eg.Study.build(table(duration_ms=0.3)), eg.ROBUST, "viewers")


def test_lost_rows_name_a_viewer_who_lost_all():
    study = eg.Study.build(table(x=[np.nan, 2, np.nan, np.nan]))
    assert (study.lost_rows, list(study.viewers)) == ({"a": 1, "b": 2}, ["a"])


def test_a_users_image_column_is_not_the_picture():
    study = eg.Study.build(table(image="cat.png"))
    assert not study.has("image")
    with pytest.raises(eg.GazeError, match="needs the stimuli's pictures"):
        study.require("image", "This")
    pictures = pd.DataFrame({"image": ["cat.png"]}, ["unnamed"])
    assert eg.Study.build(table(image=None), pictures).has("image")


def test_edits_in_place_are_seen_by_the_next_analysis():
    study = eg.simulate(6, 6)

    def count():
        return eg.feature_tensor(study)["count"]

    before = count()
    before.index.names = ["a", "b", "c"]
    study.fixations.loc[0, "trial"] = "2"
    assert len(count()) == len(before) + 1
    study.fixations.loc[1, "x"] = 1e7
    assert eg.feature_tensor(study).attrs["excluded"]["position far off the screen"] == 1
    study.fixations["trial"] = "1"
    assert len(count()) == len(before)
    assert count().index.names == ["viewer", "stimulus", "trial"]
