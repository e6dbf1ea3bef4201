from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageStat

import ensemblegaze as eg
from ensemblegaze.images import properties


def test_hue_is_the_largest_channel_and_grey_is_grey_only_under_robust(painted):
    study = painted(a=(200, 9, 9), b=(9, 200, 9), c=(9, 9, 200), d=(90, 90, 90), e=(90, 90, 91))
    assert eg.image_properties(study)["hue"].tolist() == ["red", "green", "blue", "grey", "grey"]
    assert eg.image_properties(study, "paper")["hue"].tolist()[3:] == ["red", "blue"]


def test_intensity_cuts_the_range_at_its_quarters(painted):
    levels = dict(zip("abcdef", [20, 69, 70, 170, 171, 220], strict=True))
    table = eg.image_properties(painted(**{name: (v, v, v) for name, v in levels.items()}))
    assert table["intensity"].tolist() == ["low", "low", "medium", "medium", "high", "high"]
    assert table.attrs["intensity_bounds"] == [70, 170]
    assert eg.image_properties(painted(a=(0, 0, 0)))["intensity"].tolist() == ["medium"]


def test_means_and_histograms_agree_with_pillow(demo):
    table = eg.image_properties(demo)
    for stimulus, path in demo.stimuli["image"][:5].items():
        with Image.open(path) as picture:
            means, grey = ImageStat.Stat(picture).mean, ImageStat.Stat(picture.convert("L")).mean
            counts = picture.histogram()
        assert table.loc[stimulus, ["red", "green", "blue"]].tolist() == pytest.approx(means)
        assert table.loc[stimulus, "grey_level"] == pytest.approx(grey[0], abs=0.5)
        assert eg.images.histograms(demo, stimulus).to_numpy().T[:3].ravel().tolist() == counts


@pytest.mark.parametrize("mode", ["L", "P", "RGBA", "I;16"])
def test_other_kinds_of_image(painted, mode):
    study = painted(a=(0, 0, 0))
    plain = Image.new("RGB", (4, 4), (102, 102, 102))
    picture = Image.new(mode, (4, 4), 102 * 257) if mode == "I;16" else plain.convert(mode)
    picture.save(study.stimuli.loc["a", "image"])
    assert eg.image_properties(study).loc["a", ["hue", "grey_level"]].tolist() == ["grey", 102]


def test_missing_and_damaged_images(painted):
    study = painted(a=(9, 9, 200), b=None)
    assert eg.image_properties(study).loc["b"].isna().all()
    with pytest.raises(eg.GazeError, match="no image of 'b'"):
        eg.images.histograms(study, "b")
    with pytest.raises(eg.GazeError, match="needs the stimuli's pictures"):
        eg.image_properties(painted(b=None))
    path = Path(study.stimuli.loc["a", "image"])
    for spoil in (lambda: path.write_text("text"), lambda: path.write_text(""), path.unlink):
        spoil()
        with pytest.raises(eg.GazeError, match=r"a é\.png cannot be read"):
            eg.image_properties(study)


def test_the_cache_is_used_until_an_image_changes(painted, monkeypatch):
    study = painted(a=(200, 9, 9))
    first = eg.image_properties(study)
    with monkeypatch.context() as patch:
        patch.delattr(properties, "read_bgr")
        pd.testing.assert_frame_equal(eg.image_properties(study), first)
    Image.new("RGB", (80, 60), (9, 9, 200)).save(study.stimuli.loc["a", "image"])
    assert eg.image_properties(study).loc["a", "hue"] == "blue"


def test_a_tie_of_object_types_goes_to_both(painted):
    labels = {"a": ["person", "bus", "car", "person", "cup"], "b": ["dog", "cat", "person"]}
    boxes = pd.Series(labels, name="label").rename_axis("stimulus").explode().reset_index()
    boxes = boxes.assign(x1=0, y1=0, x2=9, y2=9)
    study = painted(**dict.fromkeys("abc", (1, 2, 3)))
    table = eg.image_properties(eg.images.with_boxes(study, boxes))
    assert table["object_type"].tolist() == ["People + Vehicles", "Wildlife", "none"]
    assert table["objects"].tolist() == [5, 3, 0]
    assert not np.any(eg.image_properties(eg.images.with_boxes(study, boxes[:0]))["objects"])


def test_mit1003_has_grey_images_under_robust(mit1003):
    table = eg.image_properties(mit1003)
    exactly = table.query("red == green == blue")
    assert exactly["hue"].tolist() == ["grey"] * 23
