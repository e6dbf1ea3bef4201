"""The one screening step: what a recipe leaves out before any analysis.

Only what is certainly not gaze goes here. What may be a fault is for the audit.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from .errors import GazeError
from .recipes import Recipe
from .study import IDS, NUMBERS, Scanpaths, Study, check_study, describe_counts, tally

REPEATED = "repeat of another row"
NO_GAZE = "position is a code for lost gaze"
FAR_OFF = "position far off the screen"
NO_DURATION = "duration is a code, or impossible"
LOST = (NO_GAZE, FAR_OFF, NO_DURATION)  # a fixation took place, and its values are unknown

DURATION_CODES = [9_999, 32_767]  # what programs write for "missing"; larger ones exceed a minute
LONGEST_MS = 60_000
SCREEN_PX = 2_000  # with no size to go by, gaze this far from the rest may still be on the screen
FAR_RANGES = 10  # interquartile ranges from the median: no real gaze has a tail that long
SAMPLE = 20_000  # evenly spaced rows, which is plenty for a quantile
LEAST_STUCK = 3  # fixations with one exact value; two can be chance
STUCK_SHARE = 0.01  # of an average viewer's fixations. Fewer can bias nobody
NEAR = 0.01  # of the diagonal: real gaze leaves more within this of a point than exactly on it
REPEATING_VIEWER = 0.15  # of their rows. By chance, whole pixels with no times repeat in up to 8%


def apply_exclusions(
    study: Study, recipe: Recipe, axis: str, *, blank_lost: bool = False
) -> tuple[Study, dict[str, int]]:
    """The study as a recipe analyses it, and the fixations left out, counted by reason.

    With `blank_lost`, a lost fixation stays as a row with no position and no duration. Measures
    need that, or viewers whom the tracker lost would seem to make fewer fixations.
    """
    reasons = exclusions(study, recipe, axis)
    keep, counts = kept_rows(study, reasons, recipe)
    if blank_lost and counts.keys() & LOST:
        lost = _first_reason_is_lost(reasons)
        blanks = {name: study.fixations[name].mask(lost) for name in ("x", "y", "duration_ms")}
        study, keep = replace(study, fixations=study.fixations.assign(**blanks)), keep | lost
    return (study if np.all(keep) else study.select(keep)), counts


def kept_rows(
    study: Study, reasons: dict[str, np.ndarray], recipe: Recipe
) -> tuple[np.ndarray, dict[str, int]]:
    """The mask of the rows that no reason hits, and the others, counted by reason."""
    counts: dict[str, int] = {}
    keep = np.broadcast_to(tally(reasons, counts), len(study.fixations))
    if not keep.any():
        raise GazeError(
            f"The {recipe.name} recipe leaves no fixation ({describe_counts(counts)}). "
            "Is the time unit right?"
        )
    return keep, counts


def exclusions(study: Study, recipe: Recipe, axis: str) -> dict[str, np.ndarray]:
    """For each reason, the rows that it hits. A row counts under the first of its reasons."""
    check_study(study)
    table, reasons = study.fixations, {}
    if recipe.known_viewers_only and axis == "viewers" and "viewer_known" in table:
        reasons["viewer unknown"] = ~table["viewer_known"].to_numpy(bool)
    if recipe.screening:
        reasons |= study.derived(_not_gaze, [*IDS, *NUMBERS, "width", "height"])
    if recipe.min_duration_ms:
        short = _durations(study) < recipe.min_duration_ms
        reasons[f"shorter than {recipe.min_duration_ms:g} ms"] = short
    return reasons


def by_item(study: Study, reasons: dict[str, np.ndarray], item: str = "viewer") -> pd.DataFrame:
    """Viewers, or stimuli, × reasons: the rows left out. ``kept`` has the others."""
    codes, ids = pd.factorize(study.fixations[item], sort=True)
    keep, counts = np.ones(len(codes), bool), {}
    for reason, hit in reasons.items():
        counts[reason] = np.bincount(codes[keep & hit], minlength=len(ids))
        keep &= ~hit
    counts["kept"] = np.bincount(codes[keep], minlength=len(ids))
    return pd.DataFrame(counts, ids.rename(item))


def off_stimulus(study: Study, paths: Scanpaths) -> np.ndarray:
    """Each fixation's distance beyond its stimulus's edge. It is negative inside."""
    sizes = study.stimuli[["width", "height"]].reindex(paths.index.levels[1]).fillna(np.inf)
    beyond = np.full(len(paths.rows), -np.inf)
    for name, side in zip("xy", sizes.to_numpy().T, strict=True):
        values = study.fixations[name].to_numpy()
        edge = side[0] if (side == side[0]).all() else paths.by_row(side[paths.index.codes[1]])
        beyond = np.maximum(
            beyond, np.maximum(-values, values - edge + 1e-9)
        )  # pixels count from 0
    return beyond


def stuck_points(
    study: Study, candidates: np.ndarray, viewers: int, least: float = LEAST_STUCK
) -> np.ndarray:
    """The `candidates` on an exact point that holds more fixations than all the places near it."""
    table, stuck = study.fixations, np.zeros(len(candidates), bool)
    least = max(least, STUCK_SHARE * len(table) / viewers)
    if candidates.sum() < least:
        return stuck
    points = table["x"].to_numpy() + 1j * table["y"].to_numpy()
    values, counts = np.unique(points[candidates], return_counts=True)
    common = values[counts >= least]
    if len(common) == 0:
        return stuck
    others = points[~np.isin(points, common)]
    if len(np.unique(others[:SAMPLE])) < len(points[:SAMPLE]) / 4:
        return stuck  # positions are those of words or areas, so all of them recur
    radius = NEAR * abs(np.ptp(np.quantile(others.real, [0.01, 0.99])) * (1 + 1j))
    for point in common:
        on = points == point
        if on.sum() > (np.abs(others - point) < radius).sum():
            stuck |= on
    return stuck


def _not_gaze(study: Study) -> dict[str, np.ndarray]:
    paths = study.scanpaths()
    no_gaze, far_off = _bad_positions(study, paths)
    return {
        REPEATED: _repeated(study.fixations, paths, no_gaze | far_off),
        NO_GAZE: no_gaze,
        FAR_OFF: far_off,
        NO_DURATION: _bad_durations(_durations(study), len(paths.index.levels[0])),
    }


def _durations(study: Study) -> np.ndarray:
    """Rounded, so that 0.05 s is 50 ms whatever unit it was stored in."""
    return study.fixations["duration_ms"].to_numpy().round(6)


def _bad_positions(study: Study, paths: Scanpaths) -> tuple[np.ndarray, np.ndarray]:
    """Codes such as (0, 0), which an offset moves off the stimulus, and points far from all."""
    beyond = off_stimulus(study, paths)
    no_gaze = stuck_points(study, beyond >= 0, len(paths.index.levels[0]))
    x, y = (study.fixations[name].to_numpy() for name in "xy")
    some = np.flatnonzero(~no_gaze)[:: 1 + len(x) // SAMPLE]
    # Far from the bulk of the gaze too, because a forgotten offset puts all of it off the stimulus.
    low, middle, high = np.quantile([x[some], y[some]], [0.25, 0.5, 0.75], axis=1)
    diagonal = np.hypot(study.stimuli["width"], study.stimuli["height"]).max(skipna=False)
    margin = SCREEN_PX if np.isnan(diagonal) else diagonal
    reach = max(margin, FAR_RANGES * (high - low).max())
    far_off = (np.abs(x - middle[0]) > reach) | (np.abs(y - middle[1]) > reach)
    return no_gaze, far_off & (np.isnan(diagonal) | (beyond > margin))


def _bad_durations(durations: np.ndarray, viewers: int) -> np.ndarray:
    bad = (durations < 0) | (durations > LONGEST_MS) | np.isin(durations, DURATION_CODES)
    # 999 can be a real duration, but not more often than all those around it together.
    on, around = durations == 999, np.abs(durations - 999) < 100
    least = max(LEAST_STUCK, STUCK_SHARE * len(durations) / viewers, around.sum() / 2)
    return bad | (on & (on.sum() >= least))


def _repeated(table: pd.DataFrame, paths: Scanpaths, lost: np.ndarray) -> np.ndarray:
    """Rows that equal an earlier one of that viewer and stimulus, where chance cannot explain it.

    Their trial may differ, because a copy further down a file reads as a second viewing.
    """
    viewer, stimulus = (paths.by_row(paths.index.codes[level].astype(int)) for level in (0, 1))
    # One number for each row. Unequal rows differ in it, as the weights share no simple ratio.
    values = np.zeros(len(table))
    for power, name in enumerate(NUMBERS):
        values += np.nan_to_num(table[name].to_numpy()) * np.pi**power
    key = values + np.e * (viewer * len(paths.index.levels[1]) + stimulus)
    if np.diff(np.sort(key)).all():
        return np.zeros(len(key), bool)
    repeat = pd.Index(key).duplicated()
    first_seen = values[~repeat & ~lost][:SAMPLE]
    if len(np.unique(first_seen)) < max(len(first_seen) / 2, LEAST_STUCK):
        return np.zeros(len(key), bool)  # values so coarse that different viewers share them too
    path, telling = paths.by_row(np.arange(len(paths.index))), repeat & ~lost
    different = pd.Series(key[telling]).groupby(path[telling]).nunique()
    whole_path = np.bincount(path, telling) >= paths.lengths / 2
    whole_path &= np.isin(np.arange(len(whole_path)), different.index[different >= LEAST_STUCK])
    whole_viewer = np.bincount(viewer, telling) >= REPEATING_VIEWER * np.bincount(viewer)
    timed = telling & (table["onset_ms"].to_numpy() > 0)  # the same onset too is no coincidence
    return timed | (repeat & (whole_path[path] | whole_viewer[viewer]))


def _first_reason_is_lost(reasons: dict[str, np.ndarray]) -> np.ndarray:
    lost = np.array(False)
    for reason, hit in reversed(reasons.items()):
        lost = np.where(hit, reason in LOST, lost)
    return lost
