"""The tests that run a real network need the detect extra. One downloads DETR's weights."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import ensemblegaze as eg
from ensemblegaze.folders import BUNDLED, cache_folder
from ensemblegaze.images import _detectors
from ensemblegaze.images.detect import detect

CORNERS = ["x1", "y1", "x2", "y2"]
needs_extra = pytest.mark.skipif(
    not all(map(find_spec, ["transformers", "ultralytics"])), reason="needs the detect extra"
)


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    os.environ.update(YOLO_OFFLINE="true", HF_HUB_OFFLINE="1")


@pytest.fixture
def study(painted):
    return painted(a=(1, 0, 0), b=(2, 0, 0), c=(3, 0, 0), d=None)


class StandIn:
    """A detector that notes each image's red level, and finds nothing where that is 2."""

    def __init__(self):
        self.seen, self.stop_at, self.revision = [], None, "1"

    def __call__(self, model):
        return _detectors.Detector(self.find, {"revision": self.revision})

    def find(self, pixels, least):
        if (red := pixels[0, 0, 2]) == self.stop_at:
            raise KeyboardInterrupt
        self.seen.append(red)
        count = 0 if red == 2 else 2
        corners = np.array([[1, 2, 3, 4], [-5, 10, 20, 99]], np.float32)
        return ["cup", "dog"][:count], np.array([0.1, 0.9])[:count], corners[:count]


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setattr(_detectors, "yolo", detector := StandIn())
    return detector


def test_writes_boxes_and_settings_that_read_back(study, stand_in, tmp_path):
    boxes = detect(study, tmp_path / "new" / "found.csv")
    assert boxes.iloc[0].tolist() == ["a", "dog", 0.9, 0, 10, 20, 30, "yolov5su.pt"]
    assert boxes["stimulus"].tolist() == ["a", "c"]
    again = eg.images.with_boxes(study, tmp_path / "new" / "found.csv").boxes
    pd.testing.assert_frame_equal(again, boxes)
    settings = json.loads((tmp_path / "new" / "found.json").read_text())
    assert settings == boxes.attrs
    assert (settings["confidence"], settings["stimuli_without_image"]) == (0.25, 1)


def test_resumes_after_an_interruption_and_shows_progress(
    study, stand_in, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr("ensemblegaze.parallel.bars.PATIENCE_S", 0)
    stand_in.stop_at = 3
    with pytest.raises(KeyboardInterrupt):
        detect(study, tmp_path / "boxes.csv")
    assert not (tmp_path / "boxes.csv").exists()
    stand_in.stop_at = None
    assert len(detect(study, tmp_path / "boxes.csv")) == 2
    assert stand_in.seen == [1, 2, 3]
    assert "Detecting:   0%" in capsys.readouterr().err


def test_another_threshold_is_free_and_another_model_is_not(study, stand_in, tmp_path):
    counts = [len(detect(study, tmp_path / "boxes.csv", confidence=c)) for c in (0.5, 0.05, 1)]
    assert (counts, len(stand_in.seen)) == ([2, 4, 0], 3)
    stand_in.revision = "2"
    detect(study, tmp_path / "boxes.csv")
    assert len(stand_in.seen) == 6


def test_boxes_follow_the_size_as_shown(study, stand_in, tmp_path):
    detect(study, tmp_path / "boxes.csv")
    larger = replace(study, stimuli=study.stimuli.assign(width=80.0, height=90.0))
    assert detect(larger, tmp_path / "boxes.csv").loc[0, CORNERS].tolist() == [0, 30, 40, 90]


@pytest.mark.parametrize("name", ["boxes.csv", "boxes.json"])
def test_never_replaces_somebody_elses_file(study, stand_in, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(eg.GazeError, match="not from an earlier detection"):
        detect(study, tmp_path / "boxes.csv")
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"detector": "glip"}, "detector must be one of"),
        ({"confidence": 85}, "from 0 to 1"),
        ({"confidence": "high"}, "from 0 to 1"),
        ({"out": "boxes.xlsx"}, r"ends in \.csv"),
        ({"model": "nowhere/weights.pt"}, "no such file"),
    ],
)
def test_bad_settings_name_their_fault(study, tmp_path, options, cause):
    with pytest.raises(eg.GazeError, match=cause):
        detect(study, **{"out": tmp_path / "boxes.csv"} | options)


def test_says_what_it_needs(study, painted, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ultralytics", None)
    with pytest.raises(eg.GazeError, match=r"ensemblegaze\[detect\]"):
        detect(study, tmp_path / "boxes.csv")
    with pytest.raises(eg.GazeError, match="Detection needs the stimuli's pictures"):
        detect(painted(a=None), tmp_path / "boxes.csv")


def test_a_tilde_is_the_home_folder(study, stand_in, tmp_path, monkeypatch):
    os.environ.update(HOME=str(tmp_path), USERPROFILE=str(tmp_path), ENSEMBLEGAZE_CACHE="~/cache")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.pt").touch()
    assert detect(study, "~/boxes.csv", model="~/mine.pt").attrs["model"] == "mine.pt"
    assert len(eg.images.with_boxes(study, "~/boxes.csv").boxes) == 2
    assert not (tmp_path / "~").exists()


@needs_extra
@pytest.mark.parametrize("cache", ["home", "users"])
@pytest.mark.parametrize("name", ["yolov5s.pt", "yolov5su.pt"])
def test_published_yolo_weights_are_the_same_in_any_cache(cache, name, tmp_path, monkeypatch):
    _detectors.yolo("yolov5n.yaml")  # sets ultralytics up
    monkeypatch.chdir(tmp_path)
    os.environ["ENSEMBLEGAZE_CACHE"] = cache
    monkeypatch.setattr("ultralytics.YOLO", network := Mock(return_value=Mock(ckpt_path=None)))
    assert _detectors.yolo(name).settings["model"] == "yolov5su.pt"
    network.assert_called_once_with(str(cache_folder() / "yolo" / "yolov5su.pt"), task="detect")


@needs_extra
def test_a_local_yolo_model_is_never_swapped_for_a_published_one(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "yolov5s.pt").touch()
    with pytest.raises(eg.GazeError, match="rename it"):
        detect(study, "boxes.csv", model="yolov5s.pt")


@needs_extra
def test_the_published_detr_finds_the_bundled_boxes(mit1003, tmp_path):
    """Through the command, in a process of its own, because it downloads the weights."""
    stimuli = mit1003.boxes["stimulus"].unique()[:3]
    table = mit1003.fixations[mit1003.fixations["stimulus"].isin(stimuli)]
    table.to_csv(tmp_path / "fixations.csv", index=False)
    images = Path(mit1003.stimuli["image"].iloc[0]).parent
    command = ["detect", "fixations.csv", "--images", images, "--detector", "detr"]
    online = os.environ | {"HF_HUB_OFFLINE": "0"}
    subprocess.run(
        [sys.executable, "-m", "ensemblegaze", *command], cwd=tmp_path, env=online, check=True
    )
    found = pd.read_csv(tmp_path / "boxes.csv")
    bundled = mit1003.boxes[mit1003.boxes["stimulus"].isin(stimuli)]
    assert found["label"].tolist() == bundled["label"].tolist()
    np.testing.assert_allclose(found[CORNERS], bundled[CORNERS], atol=1)
    assert re.fullmatch(
        "[0-9a-f]{40}", json.loads((tmp_path / "boxes.json").read_text())["revision"]
    )


def test_the_bundled_boxes_match_an_independent_run(shared):
    ours = pd.read_csv(BUNDLED / "data" / "mit1003" / "boxes.csv")
    theirs = pd.read_csv(shared / "reference" / "mit1003_detr_boxes.csv")
    pairs = ours.reset_index().merge(theirs, on=["stimulus", "label"], suffixes=("", "_"))
    error = np.abs(pairs[CORNERS] - pairs.filter(regex=r"\d_").to_numpy()).max(axis=1)
    assert pairs.loc[error < 5, "index"].nunique() > 0.97 * len(ours)


@needs_extra
def test_yolo_gives_what_ultralytics_finds_in_the_file(demo, tmp_path):
    _detectors.yolo("yolov5n.yaml")  # sets ultralytics up
    import torch
    import ultralytics

    torch.manual_seed(0)
    network = ultralytics.YOLO("yolov5n.yaml")
    for layer in network.model.modules():  # untrained, it would answer every image alike
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
    network.model.train()(torch.rand(2, 3, 128, 128))
    network.save(weights := tmp_path / "untrained.pt")
    study = demo.select(demo.fixations["stimulus"] == "s01")
    boxes = detect(study, tmp_path / "boxes.csv", model=weights, confidence=0.0001)
    [found] = ultralytics.YOLO(weights).predict(study.stimuli["image"].iloc[0], conf=0.0001)
    corners = found.boxes.xyxy.numpy()
    kept = (corners[:, 2:].round(1) > corners[:, :2].round(1)).all(axis=1)
    assert len(boxes) == kept.sum() > 0
    np.testing.assert_allclose(np.sort(boxes[CORNERS], 0), np.sort(corners[kept], 0), atol=0.06)
    assert set(boxes["label"]) == {found.names[int(label)] for label in found.boxes.cls[kept]}
    assert (boxes.attrs["model"], boxes.attrs["revision"][:7]) == ("untrained.pt", "sha256:")


@needs_extra
def test_ultralytics_installs_nothing_and_reports_to_nobody():
    script = """
from ensemblegaze.images import _detectors
_detectors.yolo("yolov5n.yaml")
from ultralytics import utils
print(utils.SETTINGS["sync"], utils.AUTOINSTALL, utils.ONLINE, utils.USER_CONFIG_DIR)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, env=os.environ)
    assert run.stdout.decode().startswith(f"False False False {os.environ['ENSEMBLEGAZE_CACHE']}")


@needs_extra
def test_detr_gives_what_transformers_finds_in_the_file(demo, tmp_path):
    import torch
    import transformers
    from PIL import Image

    torch.manual_seed(0)
    backbone = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4)
    small = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.3}
    config = transformers.DetrConfig(backbone_config=backbone, num_queries=3, **small)
    network = transformers.DetrForObjectDetection(config).eval()
    processor = transformers.DetrImageProcessor(size={"shortest_edge": 480, "longest_edge": 640})
    for part in (network, processor):
        part.save_pretrained(tmp_path / "untrained")
    study = demo.select(demo.fixations["stimulus"] == "s01")
    boxes = detect(study, tmp_path / "boxes.csv", "detr", tmp_path / "untrained", confidence=0)
    with Image.open(study.stimuli["image"].iloc[0]) as picture, torch.inference_mode():
        output = network(**processor(picture, return_tensors="pt"))
    [found] = processor.post_process_object_detection(output, 0, [(480, 640)])
    expected = found["boxes"].numpy().clip(0, [640, 480] * 2)
    np.testing.assert_allclose(np.sort(boxes[CORNERS], 0), np.sort(expected, 0), atol=0.06)
    assert boxes["detector"].tolist() == ["untrained"] * 3
