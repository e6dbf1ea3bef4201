"""Trials, and onsets within them. The tables here have one column for each role."""

import numpy as np
import pandas as pd

from ..study import IDS
from .cells import labels
from .profiles import Profile


def group_codes(table: pd.DataFrame, names: list[str]) -> np.ndarray:
    """Number the combinations of some columns as they appear."""
    columns = [table[name] for name in names]
    arrays = [(c.cat.codes if c.dtype == "category" else c).to_numpy() for c in columns]
    heads = np.flatnonzero(_changes(arrays))  # files keep a trial's rows together
    codes = table[names].iloc[heads].groupby(names, dropna=False, sort=False).ngroup()
    return np.repeat(codes.to_numpy(), np.diff(heads, append=len(table)))


def with_trials(
    table: pd.DataFrame, every: pd.DataFrame, profile: Profile, roles: dict[str, str]
) -> pd.DataFrame:
    """Give each fixation its trial. Some exports show a trial's start among `every` row."""
    from_first_row = profile.start == "first row"
    rows = every if from_first_row else table
    if "trial" not in roles:
        rows = rows.assign(trial=labels(_viewings(rows, from_first_row)))
    else:
        trial = rows["trial"]
        if trial.hasnans and "trial_start" not in roles:
            trial = labels(trial.astype("str").fillna("none"))
        if rows["recording"].min() < rows["recording"].max():
            nth = rows["recording"].groupby(group_codes(rows, IDS)).rank(method="dense").astype(int)
            if (nth > 1).any():  # trial numbers that restart with each recording or block
                trial = trial.astype("str")
                trial = labels(trial.where(nth == 1, trial + "#" + nth.astype("str")))
        rows = rows.assign(trial=trial)
    if from_first_row:
        rows = rows.assign(
            trial_start=rows["onset"].groupby(group_codes(rows, IDS)).transform("min")
        )
    return table.assign(trial=rows["trial"], trial_start=rows["trial_start"])


def from_trial_start(table: pd.DataFrame, start: str) -> tuple[pd.Series, bool]:
    """Onsets in ms from each trial's start if that is known, or else from its first fixation."""
    onsets = table["onset_ms"]
    if onsets.isna().all():
        return onsets, False
    trial = group_codes(table, IDS)
    spans = onsets.groupby(trial).agg(["min", "max"])
    first = spans["min"].to_numpy()[trial]
    if table["trial_start"].notna().any():
        start = "trial"
    elif start == "detect":
        viewer = np.empty(len(spans), int)
        viewer[trial] = table["viewer"].cat.codes
        start = "unknown" if _clock_runs_on(spans.assign(viewer=viewer)) else "trial"
    if start == "unknown" or spans["min"].median() > 600_000:
        return (onsets - first).round(6), False
    return onsets, bool(spans["min"].abs().max() > 0)


def _viewings(table: pd.DataFrame, clock_runs_on: bool) -> pd.Series:
    """Without a trial column: a stimulus that comes back, or a clock that does, is a new trial."""
    table = table.loc[
        table["stimulus"].notna(), ["viewer", "stimulus", "recording", "eye", "onset"]
    ]
    lane = group_codes(table, ["viewer", "eye"])
    order = np.argsort(lane, kind="stable")
    lane, table = lane[order], table.iloc[order]
    ids = [lane, table["stimulus"].cat.codes.to_numpy(), table["recording"].to_numpy()]
    new = _changes(ids)
    onsets = np.zeros(len(table)) if clock_runs_on else table["onset"].to_numpy()
    before = np.r_[-np.inf, onsets][:-1]
    cell = lane * (len(table["stimulus"].cat.categories) + 1) + ids[1]
    if clock_runs_on or 3 * (new | (onsets < before)).sum() <= len(table):
        number = pd.Series(new | (onsets < before / 2), table.index).groupby(cell).cumsum()
    else:  # the rows are not in the order of viewing, so their order says nothing
        number = table["recording"].groupby(cell).rank(method="dense")
    return number.astype(int)


def _clock_runs_on(spans: pd.DataFrame) -> bool:
    """On a clock that restarts with each trial, a viewer's trials overlap."""
    spans = spans.dropna().sort_values(["viewer", "min"])
    gaps = (spans["min"] - spans["max"].shift())[spans["viewer"].diff() == 0]
    if gaps.empty or (spans["min"] == spans["max"]).mean() > 0.5:
        return bool(spans["min"].median() > 5_000)
    return bool((gaps > 0).mean() > 0.5 or spans["min"].median() > 60_000)


def _changes(arrays: list[np.ndarray]) -> np.ndarray:
    changed = np.logical_or.reduce([values[1:] != values[:-1] for values in arrays])
    return np.r_[True, changed][: len(arrays[0])]
