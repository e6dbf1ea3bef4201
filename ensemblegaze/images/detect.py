"""Find the objects in a study's images, with YOLO or DETR."""

import json
import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import GazeError, check_choice, check_number
from ..features.shapes import CORNERS
from ..io.storage.cache import cached_table
from ..io.storage.files import write_whole
from ..parallel.bars import progress
from ..study import Study
from . import _detectors
from .pixels import image_paths, read_bgr, zoom

# Each detector's model and confidence. docs/images.md says where they come from.
DEFAULTS = {"yolo": ("yolov5su.pt", 0.25), "detr": ("facebook/detr-resnet-50", 0.85)}
KEPT = 0.05  # boxes are cached down to this confidence, so that another threshold costs nothing


def detect(
    study: Study,
    out: str | Path,
    detector: str = "yolo",
    model: str | Path | None = None,
    confidence: float | None = None,
) -> pd.DataFrame:
    """Detect objects, and write the boxes to `out` (CSV) and the settings beside it (JSON).

    Each image's boxes are cached as soon as they are found, so an interrupted run resumes.

    Parameters
    ----------
    detector
        ``"yolo"`` (ultralytics, AGPL-3.0) or ``"detr"`` (transformers).
    model
        The name of published weights, or a local file (YOLO) or folder (DETR).
    confidence
        The least that a box needs: by default 0.25 for YOLO and 0.85 for DETR.

    Returns
    -------
    DataFrame
        ``stimulus, label, confidence, x1, y1, x2, y2, detector``, in the pixels of the fixations.
    """
    check_choice("detector", detector, DEFAULTS)
    model = os.path.expanduser(model or DEFAULTS[detector][0])  # noqa: PTH111 (a hub's name has a /)
    confidence = DEFAULTS[detector][1] if confidence is None else confidence
    check_number("confidence", confidence, 0, 1)
    out = _writable(Path(out).expanduser())
    paths = image_paths(study, "Detection")
    network = _load(detector, model)
    # A local model's folder would tell where it was run, and nothing about the boxes.
    name = Path(model).name if Path(model).exists() else model
    settings = {"detector": detector, "model": name, **network.settings}
    least = min(confidence, KEPT)

    def find(stimulus: str) -> pd.DataFrame:
        pixels = read_bgr(paths[stimulus])
        labels, scores, corners = network.find(pixels, least)
        corners = corners.clip(0, np.tile(pixels.shape[1::-1], 2)) * zoom(study, stimulus, pixels)
        found = pd.DataFrame({"label": pd.array(labels, "str"), "confidence": scores.astype(float)})
        return found.join(pd.DataFrame(corners, columns=CORNERS))

    tables = {}
    for stimulus, path in progress(paths.items(), "Detecting", len(paths), unit="image"):
        key = repr([settings, least, *study.stimuli.loc[stimulus, ["width", "height"]]])
        tables[stimulus] = cached_table(key, [path], partial(find, stimulus))
    boxes = pd.concat(tables, names=["stimulus"]).reset_index("stimulus")
    boxes = boxes[boxes["confidence"] >= confidence].round(dict.fromkeys(CORNERS, 1))
    boxes = boxes.query("x1 < x2 and y1 < y2").round(4).assign(detector=settings["model"])
    boxes = boxes.sort_values(
        ["stimulus", "confidence"], ascending=[True, False], ignore_index=True
    )
    boxes.attrs = settings | {
        "confidence": float(confidence),
        "images": len(paths),
        "stimuli_without_image": len(study.stimuli) - len(paths),
    }
    try:
        write_whole(out.with_suffix(".json"), f"{json.dumps(boxes.attrs, indent=2)}\n".encode())
        write_whole(out, boxes.to_csv(index=False, lineterminator="\n").encode())
    except OSError as error:
        raise GazeError(f"The boxes cannot be written to {out}: {error}") from error
    return boxes


def _writable(out: Path) -> Path:
    """Only an earlier detection is replaced: never fixations, or areas that somebody drew."""
    if out.suffix.lower() != ".csv" or out.is_dir():
        raise GazeError(f"The boxes need a file name that ends in .csv, not {out}.")
    settings = out.with_suffix(".json")
    taken = [file for file in (out, settings) if file.exists()]
    if taken and not (settings.is_file() and settings.read_bytes().startswith(b'{\n  "detector"')):
        raise GazeError(f"{taken[0]} is not from an earlier detection. Choose another name.")
    return out


def _load(detector: str, model: str) -> _detectors.Detector:
    try:
        return getattr(_detectors, detector)(model)
    except ImportError as error:
        raise GazeError(
            f'Detection needs the detect extra ({error}): pip install "ensemblegaze[detect]".'
        ) from error
    except Exception as error:  # the libraries raise many kinds for missing or damaged weights
        raise GazeError(f"The {detector} model {model} cannot be loaded: {error}") from error
