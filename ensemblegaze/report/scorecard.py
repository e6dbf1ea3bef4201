"""Every published number beside ours, with a status."""

from decimal import Decimal

import numpy as np
import pandas as pd

from ..folders import BUNDLED

KEY = ["table", "row", "measure"]
STATUSES = ["reproduced", "close", "differs", "unavailable"]


def published() -> pd.DataFrame:
    """The papers' numbers, as printed."""
    files = sorted((BUNDLED / "data" / "published").glob("*.csv"))
    tables = [pd.read_csv(file, dtype=str, keep_default_na=False) for file in files]
    return pd.concat([table for table in tables if "published" in table], ignore_index=True)


def status(printed: str, computed: float) -> str:
    """``reproduced`` within one unit of the last printed digit; ``close`` within 0.02 or 5%."""
    if np.isnan(computed):
        return "unavailable"
    error = abs(computed - float(printed)) - 1e-12
    if error <= 10.0 ** int(Decimal(printed).as_tuple().exponent):
        return "reproduced"
    return "close" if error <= max(0.02, 0.05 * abs(float(printed))) else "differs"


def compare(computed: pd.Series, dataset: str, every: bool = False) -> pd.DataFrame:
    """Join numbers indexed by (table, row, measure) with the published ones of a data set.

    With `every`, the published numbers that were not computed are listed too.
    """
    table = published().query("dataset == @dataset").set_index(KEY)
    table["computed"] = computed.reindex(table.index).astype(float) if len(computed) else np.nan
    table["status"] = list(map(status, table["published"], table["computed"]))
    table["reason"] = table["reason"].where(table["status"].isin(STATUSES[2:]), "")
    table = table[["published", "computed", "status", "reason"]]
    return table if every else table[table["status"] != "unavailable"]
