"""The default run: its words on real studies, its size with many viewers, and its time."""

import tempfile
from pathlib import Path

import pandas as pd
from bs4 import BeautifulSoup

import ensemblegaze as eg

from .harness import TODAY, print_table, timed
from .real_studies import HALL_GENG, SHARED, SIZES

DESIGNS = {
    "koehler_tasks": "task",
    "imap_culture": "culture,blindspot",
    "eyesim_age": "age,phase",
    "wynn_memory": "phase,memory",
    "uniss_faces": "expression",
    "carr_reading": "age",
}


def run(out, *arguments):
    """The CPU seconds that a run takes, in a new Python and its kernels."""
    return timed(TODAY, "-m", "ensemblegaze", "run", *arguments, "--out", out).cpu


def words(report):
    """All that the page says outside its tables and its code."""
    main = BeautifulSoup(report.read_text("utf-8"), "html.parser").main
    for part in main.select("table, style, .input"):
        part.extract()
    return sum(any(map(str.isalnum, word)) for word in main.get_text(" ").split())


def studies(scratch):
    viewers = pd.read_csv(HALL_GENG[0])[["participant"]].drop_duplicates()
    tasks = viewers.assign(task=viewers["participant"].str.extract("([A-Z]+)")[0])
    tasks.to_csv(scratch / "tasks.csv", index=False)
    yield "hall_geng", [*HALL_GENG, "--attributes", scratch / "tasks.csv", "--by", "task"]
    for name, size in SIZES.items():
        by = ["--by", DESIGNS[name]] if name in DESIGNS else []
        yield name, [SHARED / "studies" / f"{name}.parquet", "--size", size, *by]
    eg.simulate(7000, 10).fixations.to_parquet(many := scratch / "many.parquet")
    yield "7,000 simulated viewers", [many, "--size", "640x480", "--by", "viewer_group"]


def reports(scratch):
    yield "Study", "Words", "MB", "CPU seconds"
    for name, arguments in studies(scratch):
        seconds, report = run(scratch / name, *arguments), scratch / name / "report.html"
        yield name, words(report), f"{report.stat().st_size / 1e6:.1f}", f"{seconds:.0f}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table(reports(Path(folder)))
