"""The measures of each trial that `trial_table` lists and `compare` tests, and their wording."""

import pandas as pd

from ..features.areas import area_table
from ..features.matrix import feature_tensor, time_unit_ms
from ..images.boxes import boxes_of
from ..recipes import MEANINGS, Recipe
from ..study import Study
from ..words import plain

TIME = "{time}"
UNITS = {
    "count": "fixations",
    "first_onset": TIME,
    "total_duration": TIME,
    "mean_duration": TIME,
    "duration_variance": f"{TIME}²",
    "log_duration": f"log {TIME}",
    "log_duration_sd": "log units",
    "amplitude": "diagonals",
    "dispersion": "diagonals",
    "centre_distance": "diagonals",
    "ambient_focal": "SD",
}
AREA_MEASURES = {  # the meaning and the unit of each column of `area_table`
    "dwell_ms": ("dwell time on {}", "ms"),
    "dwell_share": ("share of dwell time on {}", "of the total"),
    "fixations": ("number of fixations on {}", "fixations"),
    "fixation_share": ("share of fixations on {}", "of the total"),
    "visits": ("number of visits to {}", "visits"),
    "entry_ms": ("time from {start} to first entry into {}", "ms"),
    "first_saccade": ("share of first saccades to {}", "of the trials"),
}
# These say only where gaze went. An area's times and counts also grow with slower viewing.
OF_PLACE = ("dwell_share", "fixation_share", "first_saccade")
# A detector's many labels are each on too few stimuli to test, so their types stand for them.
MOST_DETECTED = 12
MOST_DRAWN = 100  # labels. More, as of single words, would make thousands of nearly empty columns


def trial_measures(study: Study, recipe: Recipe) -> pd.DataFrame:
    """Measures by viewer, stimulus and trial, NaN where one is undefined.

    Beside the ``recipe`` and what it ``excluded``, ``attrs`` has each measure's ``meanings`` and
    ``units`` in a reader's words. Sentences and figures take them from there. If the study
    has areas, their measures come last, as ``<area>_<measure>``, and ``attrs["areas"]`` lists them.
    """
    measures = feature_tensor(study, recipe)
    unit_ms = time_unit_ms(study, recipe)
    time = {1: "ms", 1000: "s"}.get(round(unit_ms), f"× {unit_ms:g} ms")
    measures.attrs["meanings"] = {name: MEANINGS[name] for name in measures}
    measures.attrs["units"] = {name: UNITS[name].format(time=time) for name in measures}
    if study.boxes is None or boxes_of(study).empty:
        return measures
    areas = _area_measures(study, recipe)
    joined = measures.join(areas)
    places = [name for name in areas if name.endswith(OF_PLACE)]
    joined.attrs = measures.attrs | {"areas": list(areas), "places": places}
    for words in ("meanings", "units"):
        joined.attrs[words] = measures.attrs[words] | areas.attrs[words]
    return joined


def _area_measures(study: Study, recipe: Recipe) -> pd.DataFrame:
    """A column for each area and measure that was recorded. NaN where a stimulus lacks the area."""
    boxes = boxes_of(study)
    drawn = (boxes["detector"] == "user").all()
    most = MOST_DRAWN if drawn else MOST_DETECTED
    areas = "label" if boxes["label"].nunique() <= most else "type"
    table = area_table(study, recipe, areas=areas)
    wide, start = table.unstack("area").swaplevel(axis=1), table.attrs["entry_from"]
    wide = wide.sort_index(axis=1, level=0, sort_remaining=False).dropna(axis=1, how="all")
    meanings, units = {}, {}
    for area, measure in wide:
        name, (meaning, unit) = f"{area}_{measure}", AREA_MEASURES[measure]
        meanings[name], units[name] = meaning.format(f"the “{plain(area)}” area", start=start), unit
    wide = wide.set_axis(list(meanings), axis=1)
    wide.attrs = {"meanings": meanings, "units": units}
    return wide
