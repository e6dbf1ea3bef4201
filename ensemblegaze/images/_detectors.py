"""The two detectors behind one interface. They need the ``detect`` extra."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..folders import cache_folder
from ..io.storage.files import sha256

# From BGR pixels and a least confidence to labels, confidences and rows of x1, y1, x2, y2.
Find = Callable[[np.ndarray, float], tuple[list[str], np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Detector:
    find: Find
    settings: dict[str, Any]  # all that decides its boxes, apart from the confidence


def yolo(model: str) -> Detector:
    named = Path(model).name == model and not Path(model).exists()
    if not named and not Path(model).is_file():
        raise FileNotFoundError("there is no such file")
    # Unless told before its import, ultralytics installs packages and writes to the home folder.
    (home := cache_folder() / "yolo").mkdir(parents=True, exist_ok=True)
    os.environ.update(YOLO_AUTOINSTALL="0", YOLO_CONFIG_DIR=str(home), YOLO_VERBOSE="false")
    import ultralytics
    from ultralytics.utils.checks import check_yolov5u_filename

    ultralytics.settings.update(sync=False)  # no analytics
    # The library swaps YOLOv5 for its retrained "u" model, unless the path holds a "u" anywhere.
    source = check_yolov5u_filename(model, verbose=False)
    if source != model and not named:
        raise ValueError("ultralytics would load published weights in its place, so rename it")
    if named and source.endswith(".pt"):  # they are downloaded to the path that is asked for
        source = str(home / source)
    network = ultralytics.YOLO(source, task="detect")
    options = {"imgsz": 640, "iou": 0.7}

    def find(pixels: np.ndarray, least: float) -> tuple[list[str], np.ndarray, np.ndarray]:
        boxes = network.predict(pixels, conf=least, verbose=False, **options)[0].boxes.cpu().numpy()
        return [network.names[int(label)] for label in boxes.cls], boxes.conf, boxes.xyxy

    revision = _digest(Path(network.ckpt_path or model))
    loaded = {"model": Path(source).name, "revision": revision}
    return Detector(find, {**loaded, "ultralytics": ultralytics.__version__, **options})


def detr(model: str) -> Detector:
    import torch
    import transformers
    from huggingface_hub import hf_hub_download

    processor = transformers.AutoImageProcessor.from_pretrained(model)
    network = transformers.AutoModelForObjectDetection.from_pretrained(model).eval()
    size = {"shortest_edge": 480, "longest_edge": 640}  # as YOLO sees it; a third of 800's time

    def find(pixels: np.ndarray, least: float) -> tuple[list[str], np.ndarray, np.ndarray]:
        rgb = pixels[..., ::-1].copy()
        batch = processor(rgb, size=size, input_data_format="channels_last", return_tensors="pt")
        with torch.inference_mode():
            [found] = processor.post_process_object_detection(
                network(**batch), least, [pixels.shape[:2]]
            )
        labels = [network.config.id2label[label] for label in found["labels"].tolist()]
        return labels, found["scores"].numpy(), found["boxes"].numpy()

    if Path(model).is_dir():
        revision = _digest(Path(model))
    else:  # the hub's cache keeps a model's files in a folder named after their commit
        revision = Path(hf_hub_download(model, "config.json", local_files_only=True)).parent.name
    return Detector(find, {"revision": revision, "transformers": transformers.__version__, **size})


def _digest(path: Path) -> str:
    """Identifies a local model, a file or a folder, by its content. A mere layout has none."""
    return f"sha256:{sha256(path)}" if path.exists() else "untrained"
