"""Find each stimulus's image in a folder, and its size."""

import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from ..errors import GazeError
from ..folders import cache_folder
from .storage.cache import cached_table
from .storage.files import write_whole

SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}


def describe_pictures(stimuli: Iterable[str], folder: Path) -> pd.DataFrame:
    """``width, height, image`` of the stimuli whose id names a file, with or without suffix."""
    named: dict[str, list[str]] = {}
    for parent, _, files in os.walk(folder.absolute()):
        for file in files:
            stem, _, suffix = file.casefold().rpartition(".")
            if f".{suffix}" in SUFFIXES and file[0] != ".":
                for name in (stem, f"{stem}.{suffix}"):
                    named.setdefault(name, []).append(parent + os.sep + file)
    images = {}
    for stimulus in stimuli:
        name = stimulus.replace("\\", "/").casefold()
        paths = named.get(name.rpartition("/")[2], [])
        if len(paths) > 1:  # the id's own folders may tell them apart
            paths = [p for p in paths if PureWindowsPath(p).match(name)] or paths
        if len(paths) > 1:
            raise GazeError(
                f"Stimulus {stimulus!r} matches several images: {', '.join(sorted(paths))}."
            )
        if paths:
            images[stimulus] = paths[0]
    table = cached_table("sizes", images.values(), lambda: _sizes(images.values()))
    return table.set_axis(list(images)).assign(image=list(images.values()))


def _sizes(paths: Iterable[str]) -> pd.DataFrame:
    from PIL import Image

    sizes = []
    for path in paths:
        try:
            with Image.open(path) as picture:  # reads the header only
                sizes.append(picture.size)
        except (OSError, Image.DecompressionBombError) as error:
            raise GazeError(f"The image {path} cannot be read: {error}") from error
    return pd.DataFrame(sizes, columns=["width", "height"], dtype=float)


def read_picture(path: str) -> np.ndarray:
    """Rows × columns × RGB, for drawing."""
    from PIL import Image

    with Image.open(path) as picture:
        return np.asarray(picture.convert("RGB"))


def cached_picture(key: bytes, draw: Callable[[], np.ndarray]) -> str:
    """The path of a PNG in the cache folder. It is drawn unless one with this `key` is there."""
    path = cache_folder() / "demo" / f"{hashlib.sha256(key).hexdigest()[:16]}.png"
    if not path.is_file():
        import cv2

        write_whole(path, cv2.imencode(".png", draw())[1].tobytes())
    return str(path)
