import json
from dataclasses import replace

import pandas as pd
import pytest
from PIL import Image

import ensemblegaze as eg

BOXES = pd.DataFrame(
    [["s", "cup", 0, 0, 6, 8], ["s", "dog", 20, 0, 32, 16], ["s", "car", -10, 20, 30, 50]],
    columns=["stimulus", "label", "x1", "y1", "x2", "y2"],
)


@pytest.fixture
def scene(painted):
    study = painted(s=(250, 250, 250))
    with Image.open(path := study.stimuli.loc["s", "image"]) as picture:
        picture.paste((0, 0, 90), (0, 0, 6, 8))
        picture.paste((200, 100, 0), (20, 0, 32, 16))
        picture.save(path)
    rows = [["a", 3, 0, 100], ["a", 25, 150, 200], ["a", 3, 400, 300], ["b", 6, 90, 20]]
    table = pd.DataFrame(rows, columns=["viewer", "x", "onset_ms", "duration_ms"])
    study = eg.Study.build(table.assign(stimulus="s", y=4), study.stimuli)
    return eg.images.with_boxes(study, BOXES)


def test_classes_and_metrics_by_hand(scene):
    objects = eg.images.object_properties(scene, "paper")
    assert objects["hue"].tolist() == ["blue", "red", "grey"]
    assert objects["intensity"].tolist() == ["low", "medium", "high"]
    assert objects["diagonal"].tolist() == [10, 20, 50]
    assert objects["scale"].tolist() == ["small", "medium", "large"]
    assert objects["viable"].tolist() == [True, True, False]
    assert objects.loc[0, "fixations":].tolist() == [3, 2, 420, 140, 45]
    assert objects.loc[2, "fixations":].isna().all()


def test_robust_leaves_out_and_counts_short_fixations(scene):
    objects = eg.images.object_properties(scene)
    assert objects.loc[0, "fixations"] == 2
    assert objects.attrs["excluded"] == {"shorter than 50 ms": 1}


def test_boxes_are_in_the_pixels_of_the_stimulus_as_shown(scene):
    doubled = BOXES.assign(**BOXES.iloc[:, 2:] * 2)
    larger = replace(scene, stimuli=scene.stimuli.assign(width=80.0, height=60.0))
    objects = eg.images.object_properties(eg.images.with_boxes(larger, doubled))
    assert objects["red"].tolist() == pytest.approx([0, 200, 250])


def test_moved_boxes_are_measured_again(scene):
    eg.images.object_properties(scene)
    objects = eg.images.object_properties(eg.images.with_boxes(scene, BOXES[::-1]))
    assert objects["hue"].tolist() == ["grey", "red", "blue"]


def test_boxes_off_the_image_or_on_other_stimuli(scene):
    boxes = BOXES.assign(stimulus=["s", "s", "other"], y1=[-9, 0, 0], y2=[-1, 16, 9])
    objects = eg.images.object_properties(eg.images.with_boxes(scene, boxes))
    assert objects["hue"].isna().tolist() == [True, False]
    assert objects.attrs["boxes_on_other_stimuli"] == 1
    with pytest.raises(eg.GazeError, match="ensemblegaze detect"):
        eg.images.object_properties(replace(scene, boxes=None))


def test_json_is_strict_with_null_for_a_box_that_is_not_viable(scene):
    text = json.dumps(eg.images.objects_json(eg.images.object_properties(scene)), allow_nan=False)
    cup, _, car = json.loads(text)["s"]
    assert cup["box"] == {"x1": 0, "y1": 0, "x2": 6, "y2": 8}
    assert (cup["hue"], cup["fixations"], cup["detector"]) == ("blue", 2, "user")
    assert (car["type"], car["viable"], car["fixations"]) == ("Vehicles", False, None)


def test_counts_of_types_and_classes(scene):
    objects = eg.images.object_properties(eg.images.with_boxes(scene, BOXES.assign(label="cat")))
    assert eg.images.type_counts(objects).loc["Wildlife"].tolist() == [3, 1, 1]
    assert eg.images.class_counts(objects)["hue"].tolist() == [1, 0, 1, 1]
