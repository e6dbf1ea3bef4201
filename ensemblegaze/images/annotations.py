"""Areas that were drawn in an annotation tool: labelme's JSON, and COCO's."""

import math
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd
import shapely

from ..errors import GazeError
from ..features.shapes import CORNERS
from ..io.json_text import read_json

FRAME = ["framewidth", "frameheight"]  # of the picture that an area was drawn on
Area = dict[str, Any]


def read_annotations(path: Path) -> pd.DataFrame:
    """The areas of a JSON file, or of all those under a folder, in their pictures' pixels."""
    files = sorted(path.rglob("[!.]*.[jJ][sS][oO][nN]")) if path.is_dir() else [path]
    if not files:
        raise GazeError(f"The folder {path} has no JSON file of areas.")
    if not (areas := [area for file in files for area in _areas(file)]):
        raise GazeError(f"No area is drawn in {path}.")
    return pd.DataFrame(areas)


def _areas(file: Path) -> list[Area]:
    content = read_json(file)
    if not (isinstance(content, dict) and content.keys() & {"shapes", "annotations"}):
        raise GazeError(f"{file} has neither labelme's shapes nor COCO's annotations.")
    try:
        return list(_labelme(content, file) if "shapes" in content else _coco(content))
    except KeyError as error:
        raise GazeError(f"The areas in {file} cannot be read: {error} is missing.") from error
    except (AttributeError, TypeError, ValueError) as error:
        raise GazeError(f"The areas in {file} cannot be read: {error}") from error


def _labelme(content: dict[str, Any], file: Path) -> Iterator[Area]:
    name = PureWindowsPath(content.get("imagePath") or file.stem).as_posix()
    picture = _picture(name, content.get("imageWidth"), content.get("imageHeight"))
    for drawn in content["shapes"]:
        kind = (drawn.get("shape_type") or "polygon").strip().lower()
        area, points = picture | {"label": drawn["label"] or None}, np.array(drawn["points"], float)
        if kind == "rectangle":  # two opposite corners, in the order that they were dragged
            yield area | _within("rectangle", *points.min(axis=0), *points.max(axis=0))
        elif kind == "circle":  # the centre, and a point on the edge
            radius = math.dist(*points)
            yield area | _within("ellipse", *(points[0] - radius), *(points[0] + radius))
        elif kind in ("polygon", "oriented_rectangle"):
            yield area | {"shape": "polygon", "points": points}
        else:
            raise ValueError(
                f"{drawn['label']!r} is a {kind}. Draw it as a polygon, a rectangle or a circle."
            )


def _coco(content: dict[str, Any]) -> Iterator[Area]:
    labels = {category["id"]: category["name"] for category in content["categories"]}
    pictures = {
        image["id"]: _picture(image["file_name"], image.get("width"), image.get("height"))
        for image in content["images"]
    }
    for found in content["annotations"]:
        area = pictures[found["image_id"]] | {"label": labels[found["category_id"]]}
        area["confidence"], parts = found.get("score"), found.get("segmentation")
        if isinstance(parts, dict):
            yield area | {"shape": "polygon", "points": _mask(parts["counts"], parts["size"][0])}
        elif parts and any(parts):
            rings = [shapely.Polygon(np.reshape(part, (-1, 2))) for part in parts]
            yield area | {"shape": "polygon", "points": shapely.MultiPolygon(rings)}
        else:
            left, top, width, height = found["bbox"]
            yield area | _within("rectangle", left, top, left + width, top + height)


def _mask(runs: list[int] | str, height: int) -> shapely.Geometry:
    """The outline of the pixels in every second run. Runs go down one column after the other."""
    if isinstance(runs, str):
        raise ValueError("it holds compressed masks. Export them as polygons.")
    edges, strips = np.cumsum(runs).tolist(), []
    for first, stop in zip(edges[::2], edges[1::2], strict=False):
        for column in range(first // height, -(-stop // height)):
            top, bottom = max(first - column * height, 0), min(stop - column * height, height)
            strips.append(shapely.box(column, top, column + 1, bottom))
    return shapely.union_all(strips).simplify(0)


def _picture(name: str, width: float | None, height: float | None) -> Area:
    sides = (float(side or np.nan) for side in (width, height))
    return {"stimulus": name, **dict(zip(FRAME, sides, strict=True))}


def _within(shape: str, *corners: float) -> Area:
    return {"shape": shape, **dict(zip(CORNERS, corners, strict=True))}
