"""The cells of a design: who is in them, how much was recorded, and how well."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..stats.design import Design
from ..stats.effects import ESTIMATES, TESTS, measure_tests
from ..study import Study
from ..trust.faults.quality import data_quality, uneven

BINS = 4  # of a quantity that varies within viewers: enough to show a slope, with trials in each


def cell_keys(design: Design) -> list[pd.Series]:
    """Each trial's categories or, if there is none, one cell for all."""
    keys = [design.trials[factor.name] for factor in design.factors if factor.levels]
    return keys or [pd.Series("all", design.trials.index, name="cell")]


def cell_sizes(design: Design, study: Study, trials: pd.MultiIndex) -> pd.DataFrame:
    """By cell: viewers, stimuli, trials, and the seconds of fixation in all and in a mean trial.

    Without durations, the time is estimated from the onsets, and the columns' names say so.
    """
    paths = study.scanpaths()
    table = study.fixations[["duration_ms", "onset_ms"]].iloc[paths.rows].groupby(paths.owner)
    if study.has("onset_ms") and not study.has("duration_ms"):
        # The median, because one wrong onset would add hours to a span.
        pace = table["onset_ms"].diff().groupby(paths.owner).median()
        name, times = "estimated_s", pace * paths.lengths
    else:
        name, times = "recorded_s", table["duration_ms"].sum(min_count=1)
    seconds = times.to_numpy()[paths.index.get_indexer(trials)] / 1000
    ids = {"viewers": design.viewer, "stimuli": design.stimulus, "seconds": seconds}
    cells = pd.DataFrame(ids).groupby(cell_keys(design))
    sizes = cells[["viewers", "stimuli"]].nunique().assign(trials=cells.size())
    sizes[name] = cells["seconds"].sum(min_count=1)
    sizes[f"{name}_per_trial"] = cells["seconds"].mean()
    return sizes


def unit_means(design: Design, measures: pd.DataFrame) -> pd.DataFrame:
    """The measures' means by viewer and cell. With one viewer, each trial keeps its row."""
    if not design.viewer.any():
        columns = [design.trials[factor.name] for factor in design.factors]
        return measures.set_axis(pd.MultiIndex.from_arrays([design.trials.index, *columns]))
    keys = {"viewer": design.trials["viewer"]}
    for factor in design.factors:
        values = design.trials[factor.name]
        if not factor.levels and design.varies[factor.name] != "between viewers":
            bins = np.ceil(values.rank(pct=True) * BINS)
            values = values.groupby([design.viewer, bins]).transform("mean")
        keys[factor.name] = values
    return measures.reset_index(drop=True).groupby(list(keys.values())).mean()


def quality_tests(
    design: Design, study: Study, trials: pd.MultiIndex, permutations: int, seed: int
) -> pd.DataFrame:
    """By column and sign: the signs of poor recording, tested like any measure.

    Only signs that vary enough to matter are tested. They belong to a viewer, or to a viewer in one
    condition, so a quantity that varies within viewers has none.
    """
    tables = []
    for factor in design.factors if design.viewer.any() else ():
        if design.varies[factor.name] == "between viewers":
            rows = design.trials.drop_duplicates("viewer")
            quality = data_quality(study, "viewers").loc[rows["viewer"]]
        elif factor.levels:
            quality = _quality_by_level(study, pd.Series(factor.values, trials))
            rows = quality.index.to_frame(index=False, name=[factor.name, "viewer"])
            rows[factor.name] = pd.Categorical.from_codes(rows[factor.name], factor.levels)
        else:
            continue
        if signs := uneven(quality):
            cells = Design.of(rows.assign(stimulus=""), factor.name, like=design)
            tables.append(measure_tests(cells, quality[signs], permutations, seed).effects)
    none = pd.DataFrame(columns=["term", "measure", *ESTIMATES, *TESTS])
    return pd.concat(tables) if tables else none.set_index(["term", "measure"])


def _quality_by_level(study: Study, levels: pd.Series) -> pd.DataFrame:
    """By level and viewer. `levels` numbers the level of each trial that takes part."""
    paths = study.scanpaths()
    of_row = paths.by_row(levels.reindex(paths.index, fill_value=-1).to_numpy())
    # Rows that could not be read belong to no level, and its number of trials is the design's.
    study = replace(study, lost_rows={})
    parts = {n: data_quality(study.select(of_row == n), "viewers") for n in np.unique(levels)}
    return pd.concat(parts).drop(columns="number_of_scanpaths")
