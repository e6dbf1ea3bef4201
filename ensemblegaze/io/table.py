"""Any table on disk as a DataFrame."""

from pathlib import Path

import pandas as pd

from ..errors import GazeError


def read_table(path: str | Path) -> pd.DataFrame:
    """Read a table. Columns of numbers are numeric, and ids such as ``003`` stay text."""
    try:
        if Path(path).suffix == ".parquet":
            return pd.read_parquet(path)
        return pd.read_csv(path, sep=None, engine="python", keep_default_na=False, na_values=[""])
    except (OSError, ValueError) as error:
        raise GazeError(f"{path} cannot be read: {error}") from error
