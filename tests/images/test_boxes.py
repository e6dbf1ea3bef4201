import pandas as pd
import pytest

import ensemblegaze as eg
from ensemblegaze.images.boxes import boxes_of

BOX = pd.DataFrame({"stimulus": ["s01"], "x1": 0, "y1": 0, "x2": 50, "y2": 40})


def test_a_file_with_other_names_and_numeric_ids(tmp_path):
    study = eg.Study.build(pd.DataFrame({"stimulus": ["007", "8"], "viewer": 1, "x": 5, "y": 5}))
    (tmp_path / "areas.tsv").write_text(
        "Image\tAOI\tLeft\tTop\tRight\tBottom\n007\teyes\t1\t2\t3\t4\n"
    )
    boxes = eg.images.with_boxes(study, tmp_path / "areas.tsv").boxes
    assert boxes.iloc[0].tolist() == ["007", "eyes", 1, 1, 2, 3, 4, "user"]


def test_boxes_without_a_stimulus_are_on_every_one_and_the_input_is_kept(demo):
    box = BOX.drop(columns="stimulus")
    study = eg.images.with_boxes(demo, box)
    assert study.boxes["stimulus"].tolist() == demo.stimuli.index.tolist()
    pd.testing.assert_frame_equal(box, BOX.drop(columns="stimulus"))
    assert eg.images.with_boxes(demo, None) is demo


def test_types_come_from_the_label_unless_given(demo):
    boxes = BOX.loc[[0] * 5].assign(label=["Person", "boat", "zebra", "kite", "car"])
    study = eg.images.with_boxes(demo, boxes.assign(type=[None] * 4 + ["Toys"]))
    assert boxes_of(study)["type"].tolist() == ["People", "Vehicles", "Wildlife", "Objects", "Toys"]


@pytest.mark.parametrize(
    ("boxes", "cause"),
    [
        (BOX.drop(columns="y2"), "no column y2"),
        (BOX.assign(x2=0), "Box 1 needs numbers with x1 < x2"),
        (BOX.assign(y1="top"), "Box 1 needs numbers"),
        (BOX.assign(x2=float("inf")), "Box 1 needs numbers"),
        (BOX.assign(x2=0.5, y2=0.4), "in pixels, not in shares"),
        (BOX.assign(X1=1), "two columns x1"),
        (BOX.assign(stimulus="face1"), "like 'face1', and the study like 's01'"),
        ("nowhere.csv", "nowhere.csv"),
    ],
)
def test_bad_boxes_name_their_fault(demo, boxes, cause):
    with pytest.raises(eg.GazeError, match=cause):
        eg.images.with_boxes(demo, boxes)


def test_a_spreadsheets_numbers_name_the_stimuli_as_they_do_for_attributes():
    ids = ["003.png", "010.png", "face.left"]
    gaze = pd.DataFrame({"viewer": "a", "stimulus": ids, "x": 5, "y": 5})
    names = [10, 3, 4, "face.left.png"]
    areas = pd.DataFrame({"stimulus": names, "x1": 0, "y1": 0, "x2": 9, "y2": 9})
    boxes = eg.images.with_boxes(eg.Study.build(gaze), areas).boxes
    assert boxes["stimulus"].tolist() == ["010.png", "003.png", "4", "face.left"]
