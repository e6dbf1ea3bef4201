"""``load``: from a name, a path or a DataFrame to a Study."""

import pandas as pd

from ..study import Study
from .datasets import DATASETS, load_dataset


def load(source: str | pd.DataFrame = "demo") -> Study:
    if isinstance(source, pd.DataFrame):
        return Study.build(source)
    assert source in DATASETS
    return load_dataset(source)
