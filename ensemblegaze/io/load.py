"""``load``: from a name, a path or a DataFrame to a Study."""

from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import GazeError
from ..study import Study
from .datasets import DATASETS, load_dataset
from .table import read_table


def load(
    source: str | Path | pd.DataFrame | Study = "demo",
    *,
    columns: Any = None,
    time_unit: Any = None,
    size: Any = None,
    screen: Any = None,
    images: Any = None,
    offset: Any = None,
    where: Any = None,
    durations: Any = None,
) -> Study:
    if any(v is not None for v in (columns, time_unit, screen, images, offset, where, durations)):
        raise GazeError("Of the reading options, only size is supported.")
    if isinstance(source, Study):
        return source
    if isinstance(source, str) and source in DATASETS:
        return load_dataset(source)
    if isinstance(source, pd.DataFrame):
        study = Study.build(source)
    else:
        path = Path(source)
        study = Study.build(read_table(path), name=path.stem, sources=(path,))
    if size is not None:
        width, height = map(float, size.split("x") if isinstance(size, str) else size)
        study.stimuli[["width", "height"]] = width, height
    return study
