"""A million-row export through ``load``, against ``pandas.read_csv`` alone."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import ensemblegaze as eg

from .harness import Case

ROWS = 1_000_000


def report(extra_columns):
    """A Data Viewer fixation report. Its further columns are numbers, words and dots, in turn."""
    rng, row = np.random.default_rng(0), np.arange(ROWS)
    durations = rng.integers(80, 600, (ROWS // 10, 10))
    columns = {
        "RECORDING_SESSION_LABEL": np.array([f"{i:03}" for i in range(100)])[row // 10_000],
        "TRIAL_INDEX": row // 10 % 1000 + 1,
        "image": np.array([f"scene{i}.jpg" for i in range(1000)])[row // 10 % 1000],
        "CURRENT_FIX_X": rng.uniform(0, 1920, ROWS).round(1),
        "CURRENT_FIX_Y": rng.uniform(0, 1080, ROWS).round(1),
        "CURRENT_FIX_START": ((durations + 30).cumsum(axis=1) - durations).ravel(),
        "CURRENT_FIX_DURATION": durations.ravel(),
    }
    kinds = [
        rng.normal(0, 50, ROWS).round(2),
        rng.integers(0, 3000, ROWS),
        rng.choice(["LEFT", "RIGHT", "NONE"], ROWS),
        np.where(rng.random(ROWS) < 0.3, ".", rng.integers(0, 900, ROWS).astype(str)),
        np.full(ROWS, "."),
    ]
    kinds = [pa.array(kind) for kind in kinds]
    return pa.table(columns | {f"NEXT_{i}": kinds[i % 5] for i in range(extra_columns)})


def plain(table):
    """A lab's own file: no trial column, and one clock that runs through each session."""
    names = ["subject", "image", "x", "y", "duration_ms"]
    table = table.drop_columns(["TRIAL_INDEX", "CURRENT_FIX_START"]).rename_columns(names)
    return table.append_column("start", [np.cumsum(table["duration_ms"].to_numpy() + 30)])


def case(work, table, path, separator, x):
    options = pyarrow.csv.WriteOptions(delimiter=separator, quoting_style="none")
    pyarrow.csv.write_csv(table, path, options)

    def check(study, frame):
        np.testing.assert_allclose(study.fixations["x"], frame[x])
        assert study.fixations.shape[1] >= frame.shape[1]
        assert len(study.scanpaths().index) == ROWS // 10

    return Case(
        f"Read a million rows: {work}",
        "pandas.read_csv",
        lambda: eg.load(path),
        lambda: pd.read_csv(path, sep=separator, na_values="."),
        check,
        target=1 / 3,
    )


def cases():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "export.txt"
        yield case("a lab's CSV, 6 columns", plain(report(0)), path, ",", "x")
        yield case("Data Viewer, 7 columns", report(0), path, "\t", "CURRENT_FIX_X")
        yield case("Data Viewer, 100 columns", report(93), path, "\t", "CURRENT_FIX_X")
