"""The real studies under ``ENSEMBLEGAZE_SHARED``, and the published data sets, by name."""

import os
from dataclasses import replace
from pathlib import Path

import ensemblegaze as eg

SHARED = Path(os.environ.get("ENSEMBLEGAZE_SHARED", ""))
HALL_GENG = [
    SHARED / "exports/lab_csv/hall_geng_fixations.csv",
    *("--time-unit", "onset=s,duration=ms", "--size", "1280x960", "--offset", "640,240"),
]
SIZES = {
    "koehler_tasks": "405x405",
    "imap_culture": "390x382",
    "eyesim_age": "1920x1080",
    "wynn_memory": "800x600",
    "uniss_faces": "562x762",
    "carr_reading": "1920x1080",
    "siena12": "1024x768",
}
NAMES = [*SIZES, "hall_geng", "mit1003", "emod", "faces"]


def real_study(name):
    if name in SIZES:
        return eg.load(SHARED / "studies" / f"{name}.parquet", size=SIZES[name])
    if name != "hall_geng":
        return eg.load(name)
    study = eg.load(
        HALL_GENG[0], time_unit="onset=s,duration=ms", size=(1280, 960), offset=(640, 240)
    )
    task = study.fixations["viewer"].str.extract("([A-Z]+)")[0]
    return replace(study, fixations=study.fixations.assign(task=task))


def by_viewer(study, column):
    return study.fixations.groupby("viewer")[column].first()
